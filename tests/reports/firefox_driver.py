"""Drives a stock Firefox over WebDriver BiDi, with the few methods of a Playwright page that the tests use.

Playwright itself drives only its own build.
"""

import base64
import contextlib
import itertools
import json
import subprocess

from support import eventually
from websockets.sync.client import connect

_KEYS = {"Enter": "\ue007", "ArrowLeft": "\ue012", "ArrowRight": "\ue014", "Home": "\ue011", "Tab": "\ue004"}


class FirefoxPage:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self._ask("session.new", capabilities={})
        self._context = self._ask("browsingContext.create", type="tab")["context"]
        self._ask("browsingContext.setViewport", context=self._context, viewport={"width": 1280, "height": 720})

    def _ask(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(timeout=120))).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def _act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._ask("input.performActions", context=self._context, actions=[source])

    def goto(self, url):
        for address in ("about:blank", url):
            self._ask("browsingContext.navigate", context=self._context, url=address, wait="complete")

    def reload(self):
        self._ask("browsingContext.reload", context=self._context, wait="complete")

    def evaluate(self, code):
        target, code = {"context": self._context}, f"JSON.stringify(eval({json.dumps(code)}) ?? null)"
        done = self._ask("script.evaluate", expression=code, target=target, awaitPromise=False)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def inner_text(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")

    def hover(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        box = self.evaluate(f"{found}.scrollIntoView({{block: 'center'}}), {found}.getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        self._act("pointer", {"type": "pointerMove", "x": x, "y": y})

    def click(self, selector):
        self.hover(selector)
        self._act("pointer", {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def press(self, selector, *keys):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        self._act("key", *({"type": way, "value": _KEYS.get(key, key)} for key in keys for way in ("keyDown", "keyUp")))

    def type(self, selector, text):
        self.press(selector, *text)

    def pdf(self):
        return base64.b64decode(self._ask("browsingContext.print", context=self._context)["data"])


@contextlib.contextmanager
def firefox_page(program, profile):
    arguments = ["--headless", "--offline", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    process = subprocess.Popen([program, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        announced = profile / "WebDriverBiDiServer.json"
        server = json.loads(eventually(lambda: announced.exists() and announced.read_text(), 60))
        with connect(f"ws://{server['ws_host']}:{server['ws_port']}/session", max_size=None, proxy=None) as socket:
            yield FirefoxPage(socket)
    finally:
        process.terminate()
        process.wait(30)
