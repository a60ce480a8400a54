"""A scripted client for `neoncheck lsp`."""

import json
import queue
import subprocess
import tempfile
import threading
from pathlib import Path

from harness import NEONCHECK, ProjectTest

HEADER = "#include <arm_neon.h>\n"
DOT = HEADER + "int32x2_t f(int32x2_t a, int8x8_t b) { return vdot_s32(a, b, b); }\n"


def lane(number):
    """Clean for lanes 0 and 1."""
    return HEADER + f"int f(int32x2_t v) {{ return vget_lane_s32(v, {number}); }}\n"


def frame(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def codes(diagnostics):
    """Each as (rule, line), with lines from 1."""
    return [(d["code"], d["range"]["start"]["line"] + 1) for d in diagnostics]


def place(text, word):
    """Where `word` first starts in an ASCII text."""
    before = text[:text.index(word)].split("\n")
    return {"line": len(before) - 1, "character": len(before[-1])}


class ServerTest(ProjectTest):
    """Each test ends with an orderly shutdown, after which the server must have printed nothing."""

    def launch(self, *options):
        self.errors = tempfile.TemporaryFile()
        self.server = subprocess.Popen([NEONCHECK, "lsp", *options], cwd="/", env=self.environment,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       stderr=self.errors)
        self.inbox = queue.Queue()
        self.unread = []
        self.last_id = 0
        self.versions = {}
        self.reader = threading.Thread(target=self.read_messages, daemon=True)
        self.reader.start()
        self.addCleanup(self.stop)

    def start(self, *options, **capabilities):
        self.launch(*options)
        reply = self.request("initialize", rootUri=self.folder.as_uri(), capabilities=capabilities)
        self.notify("initialized")
        return reply["result"]

    def stop(self):
        with self.server, self.errors:
            try:
                if self.server.poll() is None:
                    self.assertIsNone(self.request("shutdown")["result"])
                    self.notify("exit")
                    self.server.wait(60)
                self.assertEqual(self.server.returncode, getattr(self, "expected_status", 0))
            finally:
                self.server.kill()
                self.reader.join()
                self.errors.seek(0)
                self.assertEqual(self.errors.read().decode(errors="replace"), "")

    def children(self):
        """Oldest first: the lint's worker starts before the process that reviews."""
        listing = Path(f"/proc/{self.server.pid}/task/{self.server.pid}/children").read_text()
        return [int(pid) for pid in listing.split()]

    def read_messages(self):
        stream = self.server.stdout
        while header := stream.readline():
            stream.readline()
            self.inbox.put(json.loads(stream.read(int(header.split(b":")[1]))))
        self.inbox.put(None)

    def send_bytes(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def notify(self, method, **params):
        self.send_bytes(frame({"jsonrpc": "2.0", "method": method, "params": params}))

    def ask(self, method, **params):
        self.last_id += 1
        self.send_bytes(
            frame({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))
        return self.last_id

    def receive(self, is_wanted):
        """The first unread message that is wanted."""
        while not (wanted := [message for message in self.unread if is_wanted(message)]):
            try:
                self.unread.append(self.inbox.get(timeout=60))
            except queue.Empty:
                self.fail(f"the message never came; unread: {self.unread}")
            self.assertIsNotNone(self.unread[-1], "the server has gone")
        self.unread.remove(wanted[0])
        return wanted[0]

    def reply_to(self, number):
        return self.receive(lambda message: "method" not in message and message["id"] == number)

    def request(self, method, **params):
        return self.reply_to(self.ask(method, **params))

    def notification(self, method):
        return self.receive(lambda message: message.get("method") == method)["params"]

    def uri(self, name):
        return (self.folder / name).as_uri()

    def named(self, name):
        return {"uri": self.uri(name)}

    def published(self, name, is_wanted=lambda diagnostics: True):
        """The next diagnostics for the file's present version."""
        def matches(message):
            params = message.get("params", {})
            return (params.get("uri") == self.uri(name) and is_wanted(params["diagnostics"])
                    and params.get("version") == self.versions.get(name))
        return self.receive(matches)["params"]["diagnostics"]

    def await_codes(self, name, expected):
        """Passes over whatever is published for the file before that."""
        while codes(self.published(name)) != expected:
            pass

    def send_open(self, name, text):
        self.versions[name] = 1
        self.notify("textDocument/didOpen", textDocument={
            **self.named(name), "languageId": "c", "version": 1, "text": text})

    def send_edit(self, name, text, **change):
        self.versions[name] += 1
        self.notify("textDocument/didChange", contentChanges=[{"text": text, **change}],
                    textDocument={**self.named(name), "version": self.versions[name]})

    def open(self, name, text):
        self.send_open(name, text)
        return self.published(name)

    def edit(self, name, text, **change):
        self.send_edit(name, text, **change)
        return self.published(name)

    def close(self, name):
        del self.versions[name]
        self.notify("textDocument/didClose", textDocument=self.named(name))

    def write_database(self, name="compile_commands.json", **flags):
        """Takes the flags of a.c as a=[...]."""
        self.write(name, [
            {"directory": str(self.folder), "file": f"{stem}.c",
             "arguments": ["aarch64-linux-gnu-gcc", *more, "-c", f"{stem}.c"]}
            for stem, more in flags.items()])
