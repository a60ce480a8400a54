"""The packaged extension, in VS Code. scripts/test-vscode runs this."""

import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

from browser import BrowserTest
from harness import NEONCHECK
from processes import children_of, is_running, wait_for
from selenium.webdriver import ActionChains, Keys
from test_lsp_review import CALLER, KERNEL

CODE_SERVER = os.environ["CODE_SERVER"]
USER_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.autoClosingBrackets": "never",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off", "comments": "off", "strings": "off"},
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def descendants_of(pid):
    return [other for child in children_of(pid) for other in (child, *descendants_of(child))]


class VsCodeTest(BrowserTest):
    def start(self, *options, has_program=True):
        home = self.folder.parent
        (home / "bin").mkdir()
        if has_program:
            (home / "bin/neoncheck").symlink_to(Path(NEONCHECK).resolve())
        others = [folder for folder in os.environ["PATH"].split(os.pathsep)
                  if not (Path(folder) / "neoncheck").exists()]
        path = [str(home / "bin"), os.path.dirname(CODE_SERVER), *others]
        # Without a gallery it asks the network for nothing.
        self.environment.update(HOME=str(home), XDG_DATA_HOME=str(home), XDG_CONFIG_HOME=str(home),
                                PATH=os.pathsep.join(path), SHELL="/bin/sh",
                                EXTENSIONS_GALLERY="{}")
        # VS Code takes the PATH of a login shell.
        self.write(home / ".profile", f"PATH={shlex.quote(self.environment['PATH'])}\n")
        self.write(home / "code-server/User/settings.json", USER_SETTINGS)
        self.execute(CODE_SERVER, "--install-extension", os.environ["VSIX"])
        log = home / "log"
        with log.open("w") as output:
            self.server = subprocess.Popen(
                [CODE_SERVER, "--bind-addr=127.0.0.1:0", "--auth=none", "--disable-telemetry",
                 "--disable-update-check", "--disable-proxy", *options],
                env=self.environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        self.addCleanup(self.stop)
        self.open_browser()
        address = self.wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()),
                                  "the server's address")[0]
        self.browser.get(f"{address}/?folder={self.folder}")

    def stop(self):
        processes = [self.server.pid, *descendants_of(self.server.pid)]
        for pid in filter(is_running, processes):
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        self.server.wait()
        wait_for(lambda: not any(map(is_running, processes)))

    def type(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def with_control(self, keys):
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys(keys).key_up(
            Keys.CONTROL).perform()

    def show(self, action, selector, text=""):
        self.repeat_until(action, lambda: self.shown(selector, text), f"{selector} with '{text}'")

    def command(self, keys):
        """Closes whatever an earlier try has left open."""
        self.type(Keys.ESCAPE)
        self.with_control(keys)

    def open(self, name):
        editor = f'.monaco-editor[data-uri$="{name}"]'
        self.show(lambda: self.click(".explorer-item", name), editor)
        self.show(lambda: self.click(editor), f"{editor}.focused")

    def go_to(self, line, column):
        def try_once():
            self.show(lambda: self.command("g"), ".quick-input-widget input:focus")
            self.type(f"{line}:{column}")
            self.await_element(".quick-input-list", f"line {line}")
            self.type(Keys.ENTER)
        self.repeat_until(try_once, lambda: self.shown(".statusbar", f"Ln {line}, Col {column}")
                          and self.shown(".monaco-editor.focused", ""), f"line {line}")

    def write_at(self, line, column, text):
        self.go_to(line, column)
        self.type(text)
        self.await_element(".view-line", text)

    def await_hover(self, text):
        self.show(lambda: self.command("ki"), ".monaco-hover", text)
        self.type(Keys.ESCAPE)

    def await_errors(self, count):
        def counts():
            return [text.split()[:1] for text in self.texts('[id="status.problems"]')]
        self.wait_until(lambda: counts() == [[str(count)]], f"{count} errors")

    def test_finding_quick_fix_hover_lens_and_schema(self):
        self.write("kernel.c", KERNEL)
        self.write("caller.c", CALLER)
        self.write("out/arm/compile_commands.json", [
            {"directory": str(self.folder), "file": name, "arguments": [
                "aarch64-linux-gnu-gcc", "-c", name]} for name in ("kernel.c", "caller.c")])
        self.write(".neoncheck.json", '{"version": 1}')
        self.write(".vscode/settings.json",
                   {"neoncheck.buildDirectory": "out/arm", "neoncheck.baseline": "cortex-a53"})
        self.start("--disable-workspace-trust")
        self.open("kernel.c")
        self.show(lambda: self.click(".codelens-decoration a", "needs dotprod: 1 entry proved"),
                  ".peekview-widget", "caller.c")
        self.click(".peekview-actions .codicon-close")
        self.wait_until(lambda: not self.shown(".peekview-widget", ""), "the list close")
        self.open("kernel.c")

        self.write_at(4, 1, "int32x2_t twice(int32x2_t a) { return vaddd_s32(a, a); }")
        self.await_errors(1)
        self.go_to(4, 41)
        self.await_hover("unknown-intrinsic")
        self.show(lambda: self.command("."), ".action-widget .focused", "vadd_s32")
        self.type(Keys.ENTER)
        self.await_element(".view-line", "return vadd_s32(a, a);")
        self.await_errors(0)
        self.go_to(4, 41)
        self.await_hover("int32x2_t vadd_s32(")

        self.open("caller.c")
        self.write_at(7, 5, "a = dot(a, b);")
        self.await_errors(1)
        self.go_to(7, 10)
        self.await_hover("the baseline cortex-a53")
        self.open("kernel.c")
        self.await_element(".codelens-decoration", "needs dotprod: 1 entry proved, 1 unguarded")

        self.open(".neoncheck.json")
        self.go_to(1, 4)
        self.await_hover("The version of this format")

    def test_untrusted_workspace_chooses_no_program(self):
        mark = self.folder / "has-run"
        self.write("tools/neoncheck", f'#!/bin/sh\ntouch "{mark}"\n').chmod(0o755)
        self.write(".vscode/settings.json", {"neoncheck.path": f"{self.folder}/tools/neoncheck"})
        self.write("kernel.c", KERNEL)
        self.start(has_program=False)
        self.open("kernel.c")
        self.await_element(".statusbar", "Restricted Mode")
        self.await_element(".notification-toast", "neoncheck was not found on the PATH")
        self.assertFalse(mark.exists())

        self.show(lambda: self.click('[id="status.workspaceTrust"]'), ".workspace-trust-editor")
        self.click(".workspace-trust-editor .monaco-button", "Trust")
        self.wait_until(mark.exists, "the workspace's program run")
