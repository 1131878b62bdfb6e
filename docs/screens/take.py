"""Takes the README's screenshots from the demo: `python -m docs.screens.take`."""

import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

from tests.support.browser import chromium, new_page
from tests.support.frame import live
from tests.support.home import ScratchHome
from webui.demo.history import write_history

PROJECTS = {"en": "code/shop", "zh": "code/数据看板"}
SCREENS = (
    ("overview", "en", "light"),
    ("overview", "zh", "dark"),
    ("notes", "en", "light"),
    ("calendar", "zh", "light"),
)
# DSH hands its panels a font. Without one, a bare Linux machine picks a much wider face.
FONT = "document.documentElement.style.setProperty('--dsw-font-family', 'Helvetica, Arial, \"Noto Sans CJK SC\"')"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(ScratchHome(Path(folder).resolve())) as home:
        home.clock.set(f"{date.today()}T16:40")
        write_history(home.paths, home.clock.now())
        with chromium() as browser:
            for panel, language, theme in SCREENS:
                with new_page(browser, width=1080, height=820, color_scheme=theme, reduced_motion="reduce") as page:
                    path = "" if panel == "overview" else panel
                    page.goto(home.address(path, cwd=str(home.user / PROJECTS[language]), lang=language))
                    live(page).evaluate(FONT)
                    page.wait_for_function("() => !document.querySelector('main > [data-src] > .loading')")
                    if home.user.name in page.inner_text("body"):
                        raise SystemExit(f"The {panel} panel shows the scratch home's path.")
                    picture = Path(__file__).with_name(f"{panel}-{language}.png")
                    page.screenshot(path=picture, full_page=panel == "overview")


if __name__ == "__main__":
    main()
