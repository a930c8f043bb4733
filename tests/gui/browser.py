"""A real browser on a file, driven through its debugging pipe."""

import json
import os
import shutil
import subprocess
from pathlib import Path

PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)


class Browser:
    def __init__(self, profile):
        words = [PROGRAM, *FLAGS.split(), f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # It reads from descriptor 3 and writes to 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *words]
        self._process = subprocess.Popen(shell, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._unread, self._session, self.events = b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def _read(self):
        while b"\0" not in self._unread:
            more = self._process.stdout.read1()
            assert more, "the browser has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while "id" not in (answer := self._read()):
            pass
        return answer["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, width=1366, height=768, ready="document.querySelector('#label').textContent"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.events = []
        self.call("Page.navigate", url=Path(path).absolute().as_uri())
        while not self.heard("Page.loadEventFired"):
            self._read()
        return self.until(ready)

    def value(self, code):
        answer = self.call("Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def until(self, code):
        wait = "await new Promise((done) => setTimeout(done, 20))"
        assert self.value(f"(async () => {{ for (let k = 0; k < 900; k++) {{ if ({code}) return true; {wait} }} }})()")
        return self

    def texts(self, selector):
        found = self.value(f"[...document.querySelectorAll({selector!r})].map((one) => one.textContent)")
        return [text.replace("\u2060", "").replace("\u00a0", " ") for text in found]

    def keys(self, *keys):
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key)
        return self

    def box(self, selector):
        return self.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def mouse(self, selector, *kinds, share=0.5):
        box = self.box(selector)
        place = {"x": box["x"] + box["width"] * share, "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for kind in kinds:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        return self

    def click(self, selector, share=0.5):
        return self.mouse(selector, "mousePressed", "mouseReleased", share=share)

    def close(self):
        self._process.terminate()
        self._process.communicate()
