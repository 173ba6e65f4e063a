"""Opens a report in the Chromium on PATH, and notes what a page that works offline must never do."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright


@dataclass(frozen=True)
class Visit:
    page: Page
    faults: list[str]
    """Errors and warnings in the console, and requests for anything but the file itself."""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", "--disable-quic", "--disable-background-networking"],
        )
        yield browser
        browser.close()


def visit(browser: Browser, report: Path) -> Visit:
    """Returns once the plots in sight are drawn."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    faults: list[str] = []
    address = report.resolve().as_uri()
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda note: faults.append(note.text) if note.type in ("error", "warning") else None)
    page.on("request", lambda request: faults.append(request.url) if request.url != address else None)
    page.goto(address)
    page.wait_for_selector("body[data-ready]")
    return Visit(page, faults)
