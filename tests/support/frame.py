"""The panels in real Chromium: opening one, and the checks that every page must pass."""

import os
import re
from contextlib import ExitStack
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import PATIENCE_MS, chromium, new_page

WIDTHS = (400, 611, 1080)
THEMES = ("light", "dark")
HOSTILE = (
    "<script>window.hacked=1</script> <img src=x onerror=window.hacked=1> <b hx-get=/memory/hacked hx-trigger=load>"
    'b</b> [link](javascript:window.hacked=1) ![image](/memory/hacked.png) "><i id=hacked> {{7*7}}'
)

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(home, browser):
    """`visit("notes", lang="zh", width=400)` gives a live page. A script error or a policy breach fails the test."""
    problems = []

    def hear(message):
        if "Content Security Policy" in message.text or message.text.startswith("htmx:"):
            problems.append(message.text)

    with ExitStack() as stack:

        def open_panel(panel="", *, width=1080, height=820, options=None, **query):
            page = stack.enter_context(new_page(browser, width=width, height=height, **options or {}))
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("console", hear)
            page.goto(home.address(panel, **query))
            return live(page)

        yield open_panel
    assert [problem for problem in problems if "Failed to fetch" not in problem] == []


def live(page):
    """Waits until the page hears of changes."""
    page.locator("html[data-js-live]").wait_for(state="attached")
    return page


def toast(page):
    return page.locator(".dsh-memory-toasts")


def confirm(page):
    page.locator("#confirm button[value=yes]").click()


def violations(page):
    found = Axe().run(page).response["violations"]
    return [f"{rule['id']}: {node['target']} {node['failureSummary']}" for rule in found for node in rule["nodes"]]


def overflow(page):
    """How many pixels the page, or an open dialog, scrolls sideways."""
    return page.evaluate(
        "Math.max(...[...document.querySelectorAll('html, dialog[open]')].map(e => e.scrollWidth - e.clientWidth))"
    )


def check(page, name=""):
    """No axe violation in either theme, no sideways scroll at any width. With SCREENS set, pictures go there."""
    size = page.viewport_size
    for theme, audited in zip(THEMES, (1080, 400), strict=True):
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        for width in WIDTHS:
            page.set_viewport_size({"width": width, "height": size["height"]})
            if name and (folder := os.environ.get("SCREENS")):
                page.screenshot(
                    path=Path(folder, f"{name}-{width}-{theme}.png"), full_page=not page.locator("dialog[open]").count()
                )
            assert overflow(page) == 0, f"{name} scrolls sideways at {width} px"
            if width == audited:
                assert violations(page) == [], f"{name} at {width} px, {theme}"
    page.emulate_media(color_scheme="light", reduced_motion="no-preference")
    page.set_viewport_size(size)


def assert_inert(page):
    """For a page that shows `HOSTILE`."""
    expect(page.locator("body")).to_contain_text("<script>window.hacked")
    assert page.evaluate("window.hacked") is None
    assert (
        page.locator("#hacked, body script, img[src*=hacked], img[onerror], b[hx-get], [href^=javascript]").count() == 0
    )


def words(page):
    """All that a person reads or hears on the page, closed drawers and menus included."""
    return page.evaluate(
        """() => [document.title, document.body.textContent, ...['title', 'aria-label', 'placeholder', 'hx-confirm']
            .flatMap(name => [...document.querySelectorAll(`[${name}]`)].map(e => e.getAttribute(name)))].join('\\n')"""
    )


def chinese_in(text):
    return re.findall(r"[\u4e00-\u9fff]+", text)


def row(page, text):
    return page.locator(".entry", has=page.locator(".prose", has_text=text))


def choose(page, text, action):
    """Picks an action from the menu of the entry with this text."""
    menu = row(page, text).locator(".menu")
    menu.locator("summary").click()
    menu.get_by_text(action, exact=True).click()
