"""A real server, and Chromium tabs on it. The browser tests and the benchmarks share them."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 60
# Bokeh logs a traceback if its keep-alive ping meets a tab that is closing, and loopback needs no ping.
PANEL_SERVE = (sys.executable, "-m", "panel", "serve", "dashboard", "--keep-alive", "0")
CROWDCORE_SERVE = (sys.executable, "-m", "dashboard", "serve", "--no-browser")

_PLOTTED = """() => {
  const sources = (window.Bokeh?.documents[0]?.all_models ?? new Set()).values()
    .filter((model) => model.type === "GlyphRenderer").toArray().map((renderer) => {
      const columns = Object.entries(renderer.data_source.data).map(([name, values]) => [name, Array.from(values)])
      return {name: renderer.name, data: Object.fromEntries(columns)}
    })
  return JSON.stringify(sources)
}"""


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def launch_chromium(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(executable_path=find_chromium(), args=[*quiet, only_loopback])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """`panel serve dashboard`, or another `serve` command, with its files kept under `home`."""

    def __init__(self, home, *command, port=None, **environment):
        self.port = port or free_port()
        self.url = f"http://localhost:{self.port}/"
        Path(home).mkdir(parents=True, exist_ok=True)
        self._log = Path(home) / "server.log"
        command = [*map(str, command or PANEL_SERVE)]
        after_serve = command.index("serve") + 1
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command[:after_serve], "--port", str(self.port), *command[after_serve:]],
                cwd=ROOT,
                env={**os.environ, "CROWDCORE_HOME": str(home), "BROWSER": "true", **environment},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self._wait_until_listening()

    def _wait_until_listening(self):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log}")

    @property
    def log(self):
        return self._log.read_text()

    def errors(self, since=0):
        """The log's tracebacks, but for those that Panel leaves when a tab closes while it is being written to."""
        entries = re.split(r"^(?=\d{4}-\d\d-\d\d )", self.log[since:], flags=re.MULTILINE)
        return [entry for entry in entries if "Traceback" in entry and "WebSocketClosedError" not in entry]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Tab:
    """A browser tab that records script errors, dialogs, and requests for any host but loopback, which all fail."""

    def __init__(self, context, url, **query):
        self.page = context.new_page()
        self.page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        self.problems = []
        self.page.on("pageerror", lambda error: self.problems.append(f"script error: {error.stack}"))
        self.page.on("dialog", lambda dialog: (self.problems.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        self.page.on("request", self._note_outside)
        self.page.goto(f"{url}dashboard?{urlencode(query)}")
        self.page.get_by_role("navigation", name="Pages").wait_for()

    def _note_outside(self, request):
        if _leaves_loopback(request.url):
            self.problems.append(f"outside request: {request.url}")

    def go(self, page, part=None):
        """Click a page's name in the bar, and then the name of one of its parts."""
        self.page.get_by_role("navigation", name="Pages").get_by_role("button", name=page, exact=True).click()
        if part:
            self.page.get_by_role("navigation", name="Parts of this page").get_by_role("button", name=part).click()

    def control(self, label):
        """The input of the control whose label is exactly `label`."""
        return self.page.get_by_label(label, exact=True)

    def slide(self, label, share):
        """Move a slider to a share of its length."""
        self.control(label).evaluate(
            """(input, share) => {
              input.value = Number(input.min) + share * (input.max - input.min)
              input.dispatchEvent(new Event("input"))
            }""",
            share,
        )

    def see(self, text):
        """Wait until the text, or a match of the pattern, is visible, and return its element."""
        found = self.page.get_by_text(text).filter(visible=True).first
        found.wait_for()
        return found

    def plotted(self):
        """The data of every plot on the page, as JSON: a list of {"name": renderer's name, "data": columns}."""
        return self.page.evaluate(_PLOTTED)

    def until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (result := condition()):
            assert time.monotonic() < deadline, "The page never reached the expected state."
            self.page.wait_for_timeout(50)
        return result

    def settled(self, quiet_seconds=0.7):
        """The plotted data, once there is some and it has stopped changing."""
        last, since = None, time.monotonic()

        def is_quiet():
            nonlocal last, since
            if (now := self.plotted()) != last:
                last, since = now, time.monotonic()
            return last != "[]" and time.monotonic() - since > quiet_seconds

        self.until(is_quiet)
        return last


def _leaves_loopback(url):
    parts = urlsplit(url)
    return parts.scheme.startswith(("http", "ws")) and parts.hostname not in ("localhost", "127.0.0.1")
