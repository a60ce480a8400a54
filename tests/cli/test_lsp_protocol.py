"""The language server's life cycle, and how it goes on after bad messages and bad buffers."""

import os
import signal
import subprocess

from harness import NEONCHECK
from lsp_client import HEADER, ServerTest, codes, frame, lane, place
from processes import children_of, is_running, resident_kib, wait_for

FAULT = [("immediate-range", 2)]
HANGING = '#include "pipe.h"\n'
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602


class ProtocolTest(ServerTest):
    def assert_works(self):
        self.assertEqual(codes(self.open("alive.c", lane(2))), FAULT)

    def start_hanging(self, *options):
        os.mkfifo(self.folder / "pipe.h")
        self.start(*options)
        self.send_open("a.c", HANGING + "int vaddq_u8;\n")
        return wait_for(lambda: children_of(self.server.pid))[0]

    def ask_actions(self):
        start = {"line": 0, "character": 0}
        return self.ask("textDocument/codeAction", textDocument=self.named("a.c"),
                        range={"start": start, "end": start})

    def ask_hover(self):
        return self.ask("textDocument/hover", textDocument=self.named("a.c"),
                        position=place(HANGING + "int vaddq_u8;", "vaddq"))

    def test_life_cycle(self):
        self.launch()
        self.assertEqual(self.request("textDocument/hover")["error"]["code"], -32002)
        capabilities = self.request("initialize", capabilities={})["result"]["capabilities"]
        self.assertEqual(capabilities["positionEncoding"], "utf-16")
        self.assertEqual(self.request("initialize")["error"]["code"], INVALID_REQUEST)
        self.assert_works()
        self.assertIsNone(self.request("shutdown")["result"])
        self.assertEqual(self.request("textDocument/hover")["error"]["code"], INVALID_REQUEST)
        self.notify("exit")
        self.assertEqual(self.server.wait(60), 0)

    def test_end_of_input_ends_a_hanging_check(self):
        worker = self.start_hanging()
        self.server.stdin.close()
        self.expected_status = 1
        self.server.wait(60)
        self.assertFalse(is_running(worker))

    def test_script_piped_in_at_once(self):
        document = {**self.named("a.c"), "version": 1, "text": lane(2)}
        script = [{"id": 1, "method": "initialize", "params": {}},
                  {"method": "textDocument/didOpen", "params": {"textDocument": document}},
                  {"id": "last", "method": "shutdown"}, {"method": "exit"}]
        result = self.execute(NEONCHECK, "lsp", input=b"".join(map(frame, script)).decode())
        self.assertRegex(result.stdout, '(?s)immediate-range.*"id":"last"')

    def test_bad_messages_get_an_error(self):
        self.start()
        for data, code in [
            (frame(b"{"), PARSE_ERROR),
            (frame(b""), PARSE_ERROR),
            (frame(b"\xff\xfe"), PARSE_ERROR),
            (frame(b"[" * 100_000), PARSE_ERROR),
            (frame([]), INVALID_REQUEST),
            (frame({"method": 7}), INVALID_REQUEST),
            (frame({"id": [], "method": "shutdown"}), INVALID_REQUEST),
            (b"Content-Length: -5\r\n\r\n{}", PARSE_ERROR),
            (b"Content-Type: text\r\n\r\n{}", PARSE_ERROR),
            (b'Content-Length: 3\r\n\r\n{"longer": "than it said"}', PARSE_ERROR),
            (b"Content-Length: 99999999999999999999999\r\n\r\n", INVALID_REQUEST),
            (frame(b'"' + b"x" * (64 << 20) + b'"'), INVALID_REQUEST),
        ]:
            with self.subTest(data[:60]):
                self.send_bytes(data)
                self.assertEqual(self.reply_to(None)["error"]["code"], code)
                self.assertEqual(self.request("no/such")["error"]["code"], METHOD_NOT_FOUND)
        self.assert_works()

    def test_headers_in_any_case_order_and_pieces(self):
        self.start()
        body = b'{"id": "odd", "method": "no/such"}'
        for byte in b"content-length:%d\r\nContent-Type: a/b\r\n\r\n%s" % (len(body), body):
            self.send_bytes(bytes([byte]))
        self.assertEqual(self.reply_to("odd")["error"]["code"], METHOD_NOT_FOUND)

    def test_bad_parameters(self):
        self.start()
        self.open("a.c", lane(0))
        for method in "textDocument/hover", "textDocument/codeAction":
            for params in {}, {"textDocument": self.named("a.c"), "position": {"line": -1}}:
                self.assertEqual(self.request(method, **params)["error"]["code"], INVALID_PARAMS)
            self.assertIsNone(self.request(method, textDocument=self.named("shut.c"))["result"])
        for method in "textDocument/didOpen", "textDocument/didChange", "no/such":
            self.notify(method, textDocument=3)
            self.assertIn(method, self.notification("window/logMessage")["message"])
        for uri in "untitled:1", "file://elsewhere/a.c", "file:///a%00.c":
            self.notify("textDocument/didOpen", textDocument={"uri": uri, "text": lane(2)})
        self.assert_works()
        self.assertEqual(self.unread, [])

    def test_latin_1_in_a_buffer(self):
        self.start()
        self.versions["a.c"] = 1
        document = {**self.named("a.c"), "version": 1, "text": lane(2) + "// caf@\n"}
        message = frame({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self.send_bytes(message.replace(b"caf@", b"caf\xe9"))
        self.assertEqual(codes(self.published("a.c")), FAULT)

    def test_crashing_buffer(self):
        self.start()
        self.open("a.c", lane(2))
        self.assertEqual(self.edit("a.c", "#pragma clang __debug crash\n" + lane(2)), [])
        self.assertRegex(self.notification("window/logMessage")["message"], r"a\.c.*crashed")
        self.assertEqual(codes(self.edit("a.c", lane(2))), FAULT)

    def test_worker_that_dies_while_idle(self):
        self.start()
        self.open("a.c", lane(0))
        worker = self.children()[0]
        os.kill(worker, signal.SIGKILL)
        wait_for(lambda: not is_running(worker))
        self.assertEqual(codes(self.edit("a.c", lane(2))), FAULT)

    def test_edit_ends_a_hanging_check(self):
        self.start_hanging()
        actions = self.ask_actions()
        self.assertEqual(codes(self.edit("a.c", lane(2))), FAULT)
        self.assertEqual(self.reply_to(actions)["error"]["code"], -32801)

    def test_hanging_check_holds_up_nothing_else(self):
        self.start_hanging()
        cancelled = self.ask_actions()
        self.notify("$/cancelRequest", id=cancelled)
        self.assertEqual(self.reply_to(cancelled)["error"]["code"], -32800)
        self.assertIn("uint8x16_t", self.reply_to(self.ask_hover())["result"]["contents"]["value"])
        self.assert_works()

    def test_stale_edits_are_dropped(self):
        self.start()
        self.open("a.c", lane(0))
        for number in range(2, 202):
            self.send_edit("a.c", lane(number))
        self.assertIn("201", self.published("a.c")[0]["message"])
        self.assertLess(len(self.unread), 100)

    def test_memory_is_flat_over_1000_edits(self):
        # ASan's own memory grows with the freed blocks and the call stacks that it keeps.
        self.environment["ASAN_OPTIONS"] = "quarantine_size_mb=0:malloc_context_size=0"
        self.start()
        self.open("a.c", lane(0))
        sizes = []
        for number in range(1100):
            text = lane(number + 2) + f"int name{number}; /* {'padding ' * 1000} */\n"
            self.assertEqual(codes(self.edit("a.c", text)), FAULT)
            if number in (99, 599, 1099):
                worker = self.children()[0]
                sizes.append((resident_kib(self.server.pid), resident_kib(worker)))
        # The allocator may take one step up, but a leak shows in both halves.
        for first, middle, last in zip(*sizes):
            self.assertLess(min(middle - first, last - middle), 1024, sizes)
            self.assertLess(last - first, first / 4, sizes)


class ClientTest(ServerTest):
    def test_it_leaves_with_the_editor(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as editor:
            self.start("--stdio", f"--clientProcessId={editor.pid}")
            self.assertEqual(codes(self.open("a.c", lane(2))), FAULT)
        self.expected_status = 1
        self.server.wait(60)

    def test_an_editor_that_it_cannot_see_is_not_mourned(self):
        self.start("--clientProcessId", str(2**31 - 1))
        self.assertEqual(codes(self.open("a.c", lane(2))), FAULT)

    def test_half_a_surrogate_pair_is_one_character(self):
        self.start()
        for version, comment in enumerate(["\ud83d", "\ude00\ud83d", "\ud83d\U0001F600",
                                           "\\ud83d\udc00"]):
            with self.subTest(ascii(comment)):
                before = f"/*{comment}*/ int f(int32x2_t v) {{ return vget_lane_s32(v, "
                [found] = self.open(f"{version}.c", f"{HEADER}{before}2); }}")
                self.assertEqual(found["range"]["start"]["character"],
                                 len(before.encode("utf-16-le", "surrogatepass")) // 2)

    def test_columns_along_one_long_line(self):
        self.start()
        line, expected = "", []
        for number in range(300):
            line += f"/* \xe9\U0001F600 */ int f{number}(int32x2_t v) {{ return vget_lane_s32(v, "
            expected.append(len(line.encode("utf-16-le")) // 2)
            line += "2); }"
        found = self.open("a.c", HEADER + line)
        self.assertEqual([each["range"]["start"]["character"] for each in found], expected)
