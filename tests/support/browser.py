"""Real Chromium for tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
PATIENCE_MS = 60_000


def on_path() -> str | None:
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on the PATH, else Playwright's own. Playwright allows one at a time, so hold it for a module."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=on_path(), args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def new_page(browser: Browser, *, width=1360, height=820, locale="en-US", **options) -> Iterator[Page]:
    """A page with cookies of its own. `options` go to Playwright's `new_context`, such as `color_scheme="dark"`."""
    context = browser.new_context(viewport={"width": width, "height": height}, locale=locale, **options)
    context.set_default_timeout(PATIENCE_MS)
    # With loopback as its only network Chromium says that it is offline, and DSH Web then never connects.
    context.add_init_script("Object.defineProperty(Navigator.prototype, 'onLine', {get: () => true})")
    try:
        yield context.new_page()
    finally:
        context.close()
