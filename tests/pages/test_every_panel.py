"""What all eight panels must pass, on the demo's history."""

import re

import pytest

from tests.support.frame import HOSTILE, assert_inert, check, chinese_in, expect, live, overflow, violations, words
from webui.core.assets import STATIC
from webui.demo.history import write_history
from webui.store.entry import AUTOMATIC, Draft, Marks
from webui.store.saving import save

PANELS = ("", "logs", "notes", "reflections", "connect", "calendar", "search", "settings")
VIEWS = tuple(f"notes?show={view}" for view in ("progress", "review", "health", "restore"))
# Names that Chinese text keeps as they are.
NAMES = """DSH Claude Code Codex Gemini CLI Cursor Windsurf Cline Roo Copilot GitHub WorkBuddy CodeBuddy OpenCode Qwen
Hugging Face ONNX Markdown JSON MCP ics zip token tokens English git shop progress src api"""


def settled(page):
    expect(page.locator(".loading:visible")).to_have_count(0)
    return page


def go(page, home, address, **query):
    panel, _, view = address.partition("?show=")
    assert page.goto(home.address(panel, **({"show": view} if view else {}), **query)).ok
    return settled(live(page))


def open_everything(page):
    page.evaluate("document.querySelectorAll('main details:not(.menu)').forEach(drawer => drawer.open = true)")
    return settled(page)


@pytest.fixture
def demo(home):
    write_history(home.paths, home.clock.now())
    return str(home.user / "code/shop")


@pytest.mark.parametrize("panel", PANELS)
def test_a_panel_is_accessible_fits_every_width_works_by_keyboard_and_can_keep_still(home, visit, demo, panel):
    page = settled(visit(panel, cwd=demo, q="deploy" if panel == "search" else ""))
    check(page, panel or "overview")

    page.evaluate("""() => {
        window.wanted = new Set([...document.querySelectorAll('a[href], button, input, select, textarea, summary')]
            .filter(e => e.checkVisibility({visibilityProperty: true}) && e.tabIndex >= 0 && !e.disabled)
            .filter(e => e.type !== 'radio' || e.checked))
        window.unmarked = []
        addEventListener('keyup', ({target}) => {
            const marked = [target, target.parentElement].some(e => getComputedStyle(e).outlineStyle !== 'none')
            if (wanted.delete(target) && !marked && !target.closest('.composer')) unmarked.push(target.outerHTML)
        })
    }""")
    for _ in range(page.evaluate("wanted.size") + 30):
        page.keyboard.press("Tab")
    assert page.evaluate("[[...wanted].map(e => e.outerHTML), unmarked]") == [[], []]

    moving = """() => [...document.querySelectorAll('*')]
        .flatMap(e => [null, '::before', '::after'].map(part => getComputedStyle(e, part)))
        .filter(style => style.animationName !== 'none' || parseFloat(style.transitionDuration)).length"""
    assert page.evaluate(moving) > 0
    page.emulate_media(reduced_motion="reduce")
    assert page.evaluate(moving) == 0


def test_every_panel_fits_the_narrowest_width_at_the_largest_font_in_both_languages(home, visit, demo):
    home.configure(panelFontSize="xlarge")
    page = visit(width=400)
    for language, project in (("en", demo), ("zh", str(home.user / "code/数据看板"))):
        for address in (*PANELS, *VIEWS):
            assert overflow(go(page, home, address, cwd=project, lang=language, q="")) == 0, (address, language)


def test_empty_panels_say_what_to_do_in_the_readers_language_only(home, visit):
    page = visit()
    for address in (*PANELS, *VIEWS):
        english = words(open_everything(go(page, home, address, lang="en")))
        assert set(chinese_in(english)) <= {"中文"}, address
        assert address == "settings" or page.locator("main .empty").count(), address
        open_everything(go(page, home, address, lang="zh"))
        page.evaluate("document.querySelectorAll('code, pre, .mono').forEach(code => code.remove())")
        latin = re.findall(r"(?<![\w/.~#-])[A-Za-z]{3,}(?![\w/.-])", words(page), re.ASCII)
        assert set(latin) <= set(NAMES.split()), address
        assert address in VIEWS or violations(page) == [], address


def test_stored_text_stays_inert_in_every_panel(home, visit):
    cwd = "/p/<img src=x onerror=window.hacked=1>"
    store, shelf, today = home.store, home.shelf(cwd), home.store.today()
    bait = '"><b hx-get=/memory/hacked hx-trigger=load>'
    marks = Marks(tags=(bait,), area=bait, keys=(bait,), origin=bait)
    for file in (shelf.notes, shelf.progress, shelf.log(today)):
        save(store, file, [Draft(HOSTILE, marks, quote=HOSTILE, topic=bait)], AUTOMATIC)
    home.write(shelf.reflection(today), f"## {bait}\n{HOSTILE}\n")
    home.write(store.layout.user.calendar, f"## {today}\n- [ ] 23:59 | 重要紧急 | {HOSTILE}\n")
    home.write(home.user / ".claude/CLAUDE.md", f"- {HOSTILE}\n")
    page = visit()
    fetched = []
    page.on("request", lambda request: re.match(r"[^?]*(hacked|/x$)", request.url) and fetched.append(request.url))
    for address in (*PANELS[:-1], "notes?show=progress", "notes?show=briefing"):
        open_everything(go(page, home, address, cwd=cwd, q="script window hacked" if address == "search" else ""))
        if address == "connect":
            page.get_by_role("button", name="Preview").first.click()
        assert_inert(page)
    assert fetched == []


def test_our_own_scripts_and_styles_stay_under_60_kb():
    assert sum(path.stat().st_size for path in STATIC.iterdir() if path.suffix in (".js", ".css")) < 60_000
