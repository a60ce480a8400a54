"""What the page of `features --format=html` says. tests/browser has how it looks."""

import html
import re

from harness import ProjectTest
from page_samples import MIXED_VERDICTS, PRELUDE, many_entries


def text_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


class PageTest(ProjectTest):
    def page(self, source, *options):
        self.write("a.c", source)
        return self.neoncheck("features", "--format=html", "a.c", *options, status=0).stdout

    def kernels_of(self, page, cpu):
        [row] = re.findall(f'(?s)<span class="cpu">{cpu}</span>.*?</tr>', page)
        return sorted(map(text_of, re.findall("<li>(.*?)</li>", row)))

    def lost(self, page):
        table = re.search('(?s)<div class="lost">.*?</table>', page)
        return [text_of(row) for row in re.findall("<tr><td>.*</tr>", table[0] if table else "")]

    def test_each_cpu_has_its_kernels(self):
        page = self.page(MIXED_VERDICTS)
        self.assertEqual(self.kernels_of(page, "raspberry-pi-4"), ["doubtful (unverified)"])
        self.assertEqual(self.kernels_of(page, "raspberry-pi-5"),
                         ["doubtful (possible)", "right", "wrong (unguarded)"])
        self.assertEqual(self.kernels_of(page, "graviton3"),
                         ["doubtful (possible)", "overtested", "right", "wrong"])
        self.assertEqual(self.lost(page),
                         ["forgotten a.c:12 dotprod nothing in this run leads to it"])

    def test_entries_are_those_of_the_json(self):
        page = self.page(MIXED_VERDICTS, "--baseline=cortex-a53")
        drawn = re.findall(r'<g class="entry.*?"place".*?>(.*?)<.*?"label".*?>(.*?)<', page)
        entries = self.report("a.c", "--baseline=cortex-a53")["entries"]
        self.assertEqual(sorted(drawn), [(f"a.c:{e['line']}", e["verdict"]) for e in entries])
        self.assertEqual([verdict for _, verdict in drawn],
                         ["unguarded", "unverified", "proved", "proved"])
        self.assertRegex(text_of(page), r"unguarded entry [^:]*: no test gives i8mm"
                                        r" test gives dotprod a\.c:16")

    def test_entries_with_a_test_each_share_a_figure(self):
        page = self.page(many_entries(40))
        self.assertEqual(re.findall("<figcaption><b>(.*?)<", page), ["20 proved entries"] * 2)
        self.assertEqual(page.count('"entry route'), 40)
        self.assertEqual(page.count("<title>test gives"), 20 + 2)

    def test_cpus_below_the_baseline_are_set_apart(self):
        page = self.page(MIXED_VERDICTS, "--baseline=cortex-a76")
        self.assertRegex(page, "Below the baseline: [^<]*raspberry-pi-4")
        self.assertEqual(self.kernels_of(page, "graviton3"), ["wrong"])

    def test_kernel_in_a_branch_that_is_never_taken(self):
        page = self.page(PRELUDE + "DOT(lost)\nint32x2_t f(int8x8_t b) {\n"
                         "if (HAS_DOT) return vdup_n_s32(1);\n"
                         "return HAS_DOT ? lost(b) : vdup_n_s32(0); }\n")
        self.assertRegex(self.lost(page)[0], "^lost a.c:9 dotprod ")

    def test_kernel_that_an_earlier_test_shadows(self):
        page = self.page(PRELUDE + "DOT(good)\nMIXED(better)\nint32x2_t f(int8x8_t b) {\n"
                         "return HAS_DOT ? good(b) : HAS_I8MM ? better(b) : vdup_n_s32(0); }\n")
        self.assertEqual(self.kernels_of(page, "graviton3"), ["good"])
        self.assertEqual(self.lost(page), [
            "better a.c:10 i8mm the tests send every well-known CPU with i8mm elsewhere"])

    def test_project_with_no_dispatch(self):
        page = self.page(PRELUDE + "int8x8_t f(int8x8_t b) { return vadd_s8(b, b); }\n")
        self.assertIn("No kernel that is chosen at run time was found", page)
        self.assertIn("Features used neon", text_of(page))

    def test_file_with_higher_flags_is_drawn_after_init(self):
        self.write("dot.c", PRELUDE + "int32x2_t dot(int8x8_t b) {\n"
                   "return vdot_s32(vdup_n_s32(0), b, b); }\n")
        self.write("a.c", PRELUDE + "int32x2_t dot(int8x8_t), (*f)(int8x8_t);\n"
                   "void choose(void) { if (HAS_DOT) f = dot; }\n")
        self.write("compile_commands.json", [
            {"directory": str(self.folder), "file": name, "command": f"clang {flag} -c {name}"}
            for name, flag in (("a.c", "-march=armv8-a"), ("dot.c", "-march=armv8.2-a+dotprod"))])
        self.assertIn("run neoncheck init",
                      text_of(self.neoncheck("features", "--format=html").stdout))
        self.neoncheck("init", status=0)
        page = self.neoncheck("features", "--format=html").stdout
        self.assertEqual(self.kernels_of(page, "raspberry-pi-5"), ["dot"])

    def test_input_that_was_not_checked_is_told_first(self):
        self.write("a.c", MIXED_VERDICTS)
        page = self.neoncheck("features", "--format=html", "a.c", "gone.c", status=2).stdout
        self.assertRegex(page, "<body>\n<p[^>]*>Some input was not checked")
