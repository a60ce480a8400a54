"""The page of `features --format=html`, in Chromium. scripts/test-page runs this."""

from browser import BrowserTest
from page_samples import MIXED_VERDICTS, many_entries

SPILLING_BOXES = """
return [...document.querySelectorAll("g")].filter(box => {
    const [frame, name, place, label] = [...box.querySelectorAll("rect, text")].map(
        part => part.getBoundingClientRect());
    return Math.max(name.right, place.right) > frame.right || (label && place.right > label.left);
}).map(box => box.textContent);
"""


class PageTest(BrowserTest):
    def show(self, *inputs):
        page = self.neoncheck("features", "--format=html", *inputs, status=0).stdout
        self.open_browser()
        self.browser.get(self.write("page.html", page).as_uri())
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(self.elements("script, img, link, iframe, [src], [href]"), [])

    def kernels_at_full_strength(self):
        return sorted(box.text.split()[0] for box in self.elements(".kernel")
                      if box.value_of_css_property("opacity") == "1")

    def test_verdicts_have_a_label_and_a_colour_each(self):
        self.show(self.write("a.c", MIXED_VERDICTS))
        looks = {(label.text, label.value_of_css_property("fill"))
                 for label in self.elements(".entry .label")}
        self.assertEqual(sorted(word for word, _ in looks), ["proved", "unguarded", "unverified"])
        self.assertEqual(len({colour for _, colour in looks}), 3)
        self.assertIn("forgotten", self.texts(".lost td"))

    def test_choosing_a_cpu_shows_its_routes(self):
        self.show(self.write("a.c", MIXED_VERDICTS))
        self.assertEqual(len(self.kernels_at_full_strength()), 4)
        self.click(".cpu", "raspberry-pi-5")
        self.assertEqual(self.kernels_at_full_strength(), ["doubtful", "right", "wrong"])

    def test_400_entries_fit_two_screens_and_unfold(self):
        self.show(self.write("a/deep/" * 12 + "a.c", many_entries(400)))
        self.assertIn("400 proved", self.texts(".counts")[0])
        self.assertLess(self.elements("section")[0].size["height"], 1800)
        for summary in self.elements("figure summary"):
            summary.click()
        self.assertEqual(self.browser.execute_script(
            "return [...document.querySelectorAll('.entry')].filter(e => e.checkVisibility())"
            ".length"), 400)
        self.assertEqual(self.browser.execute_script(SPILLING_BOXES), [])
        self.assertTrue(self.browser.execute_script(
            "return document.documentElement.scrollWidth <= innerWidth"))

    def test_users_text_stays_text(self):
        name = "<img src=x>&amp;\"'<b>é.cc"
        source = MIXED_VERDICTS.replace("int32x2_t first(", "template <int> int32x2_t first(")
        self.show(self.write(name, source + "template int32x2_t first<1>(int8x8_t);\n"))
        self.assertIn(f"{name}:12", self.texts(".lost td"))
        self.assertIn(f"{name}:15", self.texts(".entry .place"))
