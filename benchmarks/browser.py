"""Driving JupyterLab in headless Chromium, for the slider benchmark and the browser test."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
EXPLORER = ".widget-vbox:has(> img.widget-image)"
# Presses a key on a slider, or clicks a button, and resolves once the new picture is decoded.
TIMED_STEP = """(control, key) => new Promise((resolve) => {
    const image = control.closest(".widget-vbox").querySelector("img");
    const start = performance.now();
    image.addEventListener("load", () => resolve(performance.now() - start), {once: true});
    setTimeout(() => resolve(null), 1200);
    key ? control.dispatchEvent(new KeyboardEvent("keydown", {key})) : control.click();
})"""

# Keeps the longest time for which one cell has been running with no progress bar in the page.
WATCH_SILENCE = """() => {
    let running = null, since = 0;
    clearInterval(window.watcher);
    window.longestSilence = 0;
    window.watcher = setInterval(() => {
        const prompts = [...document.querySelectorAll(".jp-InputPrompt")];
        const now = prompts.find((prompt) => prompt.textContent.includes("*"));
        if (!now || now !== running || document.querySelector(".jp-OutputArea progress")) {
            [running, since] = [now, performance.now()];
        }
        window.longestSilence = Math.max(window.longestSilence, performance.now() - since);
    }, 50);
}"""


@contextmanager
def jupyterlab(folder: Path) -> Iterator[Page]:
    """Start `facestudy lab` with its own settings in ``folder``, and open it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    options = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--no-browser",
        "--allow-root",
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    private = {
        name: str(folder / "jupyter") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")
    }
    command = [sys.executable, "-m", "facestudy", "lab", "--dir", str(folder / "lab"), *options]
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, env=os.environ | private, stdout=log, stderr=log)
    try:
        _await_port(port)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM)
            page = browser.new_page(viewport={"width": 1400, "height": 1000})
            page.set_default_timeout(60_000)
            page.goto(f"http://127.0.0.1:{port}/?token={token}")
            page.wait_for_selector(".jp-Notebook .jp-Cell")
            yield page
    finally:
        server.terminate()
        server.wait()


def start_lesson(page: Page, name: str) -> None:
    """Open a lesson alone, and set all its cells running."""
    page.evaluate(WATCH_SILENCE)
    page.evaluate(
        """async (path) => {
            for (const other of [...jupyterapp.shell.widgets("main")]) other.dispose();
            await jupyterapp.serviceManager.sessions.shutdownAll();
            const panel = await jupyterapp.commands.execute("docmanager:open", {path});
            await panel.context.ready;
            await panel.sessionContext.ready;
            await panel.sessionContext.session.kernel.info;
            // Keep every cell in the page, so that all explorers can be found.
            panel.content.notebookConfig = {...panel.content.notebookConfig, windowingMode: "none"};
            window.allRun = jupyterapp.commands.execute("notebook:run-all-cells");
        }""",
        name,
    )


def run_lesson(page: Page, name: str) -> list[Locator]:
    """Run a lesson to its end, and return its explorers."""
    start_lesson(page, name)
    page.evaluate("allRun")
    page.wait_for_timeout(1500)
    return page.locator(EXPLORER).all()


def longest_silence(page: Page) -> float:
    """The most seconds that a cell of the last lesson ran without a progress bar."""
    return page.evaluate("longestSilence") / 1000


def step_times(control: Locator, steps: int = 12) -> list[float]:
    """Milliseconds from each nudge of a slider or row of buttons to its new picture."""
    buttons = control.locator("button")
    if buttons.count():
        return [step(control.locator("button:not(.mod-active)").first) for _ in range(steps)]
    handle, key, times = control.locator(".noUi-handle"), "ArrowRight", []
    for _ in range(steps):
        now, least, most = (handle.get_attribute(f"aria-value{x}") for x in ("now", "min", "max"))
        key = "ArrowLeft" if now == most else "ArrowRight" if now == least else key
        times.append(step(handle, key))
    return times


def step(target: Locator, key: str | None = None) -> float:
    milliseconds = target.evaluate(TIMED_STEP, key)
    target.page.wait_for_timeout(30)
    return float("nan") if milliseconds is None else milliseconds


def _await_port(port: int) -> None:
    for _ in range(600):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("JupyterLab did not start; see server.log.")
