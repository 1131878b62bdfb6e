import json
import os
import re
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.frame import HOSTILE, assert_inert, check, chinese_in, confirm, expect, toast, words
from tests.support.home import eventually
from webui.core.errors import Refusal
from webui.core.events import Change
from webui.core.settings import Settings
from webui.demo.history import write_history
from webui.host import update
from webui.host.model import Route
from webui.host.releases import Release
from webui.pages.settings import SECTIONS
from webui.pages.settings_form import fields_of
from webui.search.query import EmbeddingState, EmbeddingStatus


def stored(home):
    return json.loads(home.store.settings.path.read_text())


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_section(page, name):
    page.locator(f"#to-{name}").click()
    expect(page.locator(f"#to-{name}")).to_have_attribute("aria-current", "true")
    expect(page.locator(".loading:visible")).to_have_count(0)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_section_is_sound(home, visit, language):
    write_history(home.paths, home.clock.now())
    page = visit("settings", lang=language, cwd=str(home.user / "code/shop"))
    for name in SECTIONS:
        open_section(page, name)
        if language == "en" or os.environ.get("SCREENS"):
            check(page, f"settings-{name}-{language}")
        if language == "en":
            assert set(chinese_in(words(page))) <= {"中文", "数据看板"}
        else:
            assert chinese_in(page.locator("section:visible h2").first.inner_text())


def test_every_setting_can_be_changed_with_one_save(home, visit):
    home.write(home.store.settings.path, '{"skin": "dark"}')
    page = visit("settings")
    typed = {
        "dayBoundaryMinutes": ("４：０５", 245),
        "autoSummaryTimes": ("18:30，9:00 18:30", ["09:00", "18:30"]),
        "injectBudgetChars": (" 8,000 ", 8000),
        "autoConsolidateCooldownMinutes": ("0", 0),
        "userMemoryDir": ('"~/mine"', "~/mine"),
        "memoryRoot": ("~/projects", "~/projects"),
        "projectMemoryDir": ("~/all", "~/all"),
    }
    expected = {"skin": "dark", "reflectStyle": "life"}
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()
    for section in ("general", "recall", "learning", "storage"):
        open_section(page, section)
        for key, field in fields_of(Settings()).items():
            if field.control != "choice" and (control := page.locator(f"#{section} #{key}")).count():
                if field.control == "switch":
                    control.click()
                    expected[key] = not field.shown
                else:
                    text, expected[key] = typed.get(key, ("7", 7 if field.control == "number" else "7"))
                    control.fill(text)
        if section == "learning":
            page.get_by_label("Style of reflection").select_option("Personal")
    button(page, "Save").click()
    expect(toast(page)).to_contain_text("Saved.")
    assert stored(home) == expected
    elsewhere = {"locale", "panelFontSize", "disabledProjects", "externalSources"}
    assert {*expected, *elsewhere} == {"skin", *Settings().model_dump(by_alias=True)}
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()
    expect(page.locator("#dayBoundaryMinutes")).to_have_value("04:05")


def test_errors_show_at_their_fields_and_nothing_is_saved(home, visit):
    page = visit("settings", section="learning")
    page.get_by_label("Learning calls a day").fill("0")
    page.get_by_label("Other calls a day").fill("30")
    open_section(page, "storage")
    page.get_by_label("Project memory", exact=True).fill("memory")
    open_section(page, "debug")
    button(page, "Save").click()
    expect(page.get_by_label("Learning calls a day")).to_be_focused()
    expect(page.get_by_label("Learning calls a day")).to_have_accessible_description(re.compile("number from 1 to"))
    check(page, "settings-errors")
    assert not home.store.settings.path.exists()
    page.get_by_label("Learning calls a day").fill("4")
    expect(page.locator("#error-autoConsolidateDailyMax")).to_be_hidden()
    page.keyboard.press("Enter")
    expect(page.locator("#memoryRoot")).to_be_focused()
    expect(page.locator("#error-memoryRoot")).to_contain_text("full path")
    button(page, "Discard").click()
    expect(page.locator("#error-memoryRoot")).to_be_hidden()
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()
    expect(page.locator("#backgroundDailyMax")).to_have_value("24")


def test_a_draft_survives_a_reload_and_saving_keeps_a_change_made_elsewhere(home, visit):
    page = visit("settings")
    page.locator("#awayMinutes").fill("15")
    page.reload()
    expect(page.locator("#awayMinutes")).to_have_value("15")
    home.write(home.store.settings.path, '{"recallEnabled": false, "injectBudgetChars": 900}')
    button(page, "Save").click()
    expect(toast(page)).to_contain_text("Saved.")
    assert stored(home) == {"recallEnabled": False, "injectBudgetChars": 900, "awayMinutes": 15}


def test_a_field_that_only_has_the_focus_follows_a_change_made_elsewhere(home, visit):
    page = visit("settings")
    page.locator("#awayMinutes").focus()
    home.configure(awayMinutes=5, autoPopupEnabled=False)
    expect(page.locator("#autoPopupEnabled")).not_to_be_checked()
    page.locator("#dayBoundaryMinutes").fill("04:00")
    button(page, "Save").click()
    expect(toast(page)).to_contain_text("Saved.")
    assert stored(home) == {"awayMinutes": 5, "autoPopupEnabled": False, "dayBoundaryMinutes": 240}


def test_language_and_font_size_apply_at_once_in_every_tab(home, visit):
    page, other = visit("settings"), visit("reflections")
    page.locator("#awayMinutes").fill("15")
    for size, pixels in (("small", 13), ("large", 16), ("medium", 14), ("xlarge", 18)):
        page.locator("#panelFontSize").select_option(size)
        expect(page.locator("html")).to_have_css("font-size", f"{pixels}px")
    check(page, "settings-xlarge")
    page.get_by_label("Language").select_option("中文")
    expect(page.get_by_text("有未保存的更改")).to_be_visible()
    expect(other.get_by_text("还没有反思")).to_be_visible()
    assert stored(home) == {"panelFontSize": "xlarge", "locale": "zh"}


def test_a_folder_is_chosen_in_the_browser_and_the_memory_follows(home, visit):
    home.save("Deploys go through port 8443.")
    home.memory.start()
    (home.user / "同步 & 盘").mkdir()
    page = visit("settings", section="storage")
    button(page, "Browse… Project memory").click()
    expect(button(page, "---p-shop--")).to_be_visible()
    for above in ("~/.dsh/memory", "~/.dsh", str(home.user)):
        button(page, "Up one level").click()
        expect(page.get_by_label("Path")).to_have_value(above)
    check(page, "settings-browser")
    button(page, "同步 & 盘").click()
    expect(page.get_by_label("Path")).to_have_value("~/同步 & 盘")
    page.get_by_label("Path").fill("~/同步 & 盘/memory")
    page.keyboard.press("Enter")
    expect(page.get_by_text("does not exist yet")).to_be_visible()
    button(page, "Use this folder").click()
    button(page, "Save").click()
    expect(toast(page)).to_contain_text("Copied 2 files")
    copy = home.user / "同步 & 盘/memory/---p-shop--/MEMORY.md"
    copy.write_text(copy.read_text().replace("8443", "9000"))
    eventually(lambda: home.search("deploys port") == ["Deploys go through port 9000."])


def test_the_model_is_chosen_from_the_hosts_list(home, visit):
    class Host:
        def routes(self):
            return [Route("deepseek", "deepseek-flash"), Route("it's local", HOSTILE)]

    home.model = Host()
    page = visit("settings", section="learning")
    button(page, "Choose…").click()
    assert_inert(page)
    check(page, "settings-models")
    page.get_by_role("button", name="it's local").click()
    button(page, "Save").click()
    expect(toast(page)).to_contain_text("Saved.")
    assert stored(home) == {"memoryProvider": "it's local", "memoryModel": HOSTILE}


def test_the_download_of_the_embedding_model_shows_its_progress(home, visit, monkeypatch):
    page, status = visit("settings", section="recall"), home.memory.index.status()
    downloading = EmbeddingStatus(EmbeddingState.DOWNLOADING, "small-model", 25 << 20, 100 << 20)
    monkeypatch.setattr(home.memory.index, "status", lambda: replace(status, embeddings=downloading))
    home.store.changes.publish(Change("index"))
    expect(page.get_by_role("progressbar")).to_have_attribute("value", str(25 << 20))
    check(page, "settings-download")


def test_an_unusable_embedding_model_is_reported_beside_its_switch(home, visit):
    home.memory.start()
    page = visit("settings", section="recall")
    page.get_by_role("switch", name="Search by meaning").check()
    page.get_by_label("Embedding model").fill(str(home.user))
    button(page, "Save").click()
    expect(page.locator("#semantic")).to_contain_text("not working")


def test_a_project_is_switched_off_and_on(home, visit):
    home.save("Deploys go through port 8443.")
    home.configure(disabledProjects=["/p/secret/"])
    page = visit("settings", section="projects")
    page.get_by_role("switch", name="shop").uncheck()
    expect(page.locator("#switches .chip")).to_have_count(2)
    assert home.context() == ""
    for left, name in ((1, "secret"), (0, "shop")):
        page.get_by_role("switch", name=name).check()
        expect(page.locator("#switches .chip")).to_have_count(left)
    assert "8443" in home.context()


def test_a_source_is_switched_off(home, visit):
    page = visit("settings", section="recall")
    page.get_by_text("Sources to read").click()
    with page.expect_response(re.compile("sources.*source=codex-memory")):
        page.get_by_role("switch", name="What Codex remembered").uncheck()
    assert stored(home) == {"externalSources": {"codex-memory": False}}
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()


def test_memory_is_exported_and_an_archive_past_four_megabytes_is_imported(home, visit, tmp_path):
    home.save("Deploys go through port 8443.")
    page = visit("settings", section="storage")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    download.value.save_as(archive := tmp_path / download.value.suggested_filename)
    with zipfile.ZipFile(archive, "a") as grown:
        grown.writestr("padding.bin", os.urandom(5 << 20))
    home.shelf().notes.path.unlink()
    for news in ("Added 1 entry.", "1 was already here."):
        page.get_by_label("Import…").set_input_files(archive)
        expect(page.locator("#imported")).to_contain_text(news)
    assert "8443" in home.context()
    check(page, "settings-imported")
    archive.write_text("not an archive")
    page.get_by_label("Import…").set_input_files(archive)
    expect(page.locator("#imported")).to_contain_text("not a ZIP archive")
    os.truncate(archive, 257 << 20)
    page.get_by_label("Import…").set_input_files(archive)
    expect(toast(page)).to_contain_text("larger than 256 MB")


def test_the_debug_centre_shows_faults_scans_and_rebuilds(home, visit):
    home.write(home.shelf().notes, "- Fine.\n" + "- Restart the worker.\n" * 4)
    page = visit("settings", section="debug")
    expect(page.get_by_text("None in the last 7 days.")).to_be_visible()
    home.store.faults.report("bridge", HOSTILE)
    assert_inert(page)
    button(page, "Scan").click()
    expect(page.locator("#dirt li")).to_have_text(re.compile(r"MEMORY\.md\s+Lines 3–5\s+Repeated lines"))
    assert "Restart the worker" not in page.content()
    check(page, "settings-faults")
    button(page, "Clear the list").click()
    expect(page.get_by_text("None in the last 7 days.")).to_be_visible()
    button(page, "Rebuild").click()
    expect(toast(page)).to_contain_text("rebuilt, with 5 entries")


def test_an_update_is_offered_and_its_output_shows_as_it_comes(home, visit, monkeypatch):
    seen = threading.Event()

    def offline():
        raise Refusal("host.update_running")

    def install(paths, output):
        output("Collecting dsh-auto-memory")
        assert seen.wait(20)
        return update.Check("updated", "0.1.0", "an index", Release("0.2.0"))

    page = visit("settings", section="debug")
    expect(page.get_by_text(f"Version {update.installed_version()}")).to_be_visible()
    monkeypatch.setattr(update, "check", offline)
    button(page, "Check for updates").click()
    expect(page.locator("#update .bad")).to_contain_text("Another update")
    monkeypatch.setattr(update, "check", lambda: update.Check("checkout", "0.1.0", "/src", command="git pull"))
    button(page, "Check for updates").click()
    expect(page.locator("#update code")).to_have_text("git pull")
    monkeypatch.setattr(update, "check", lambda: update.Check("available", "0.1.0", "an index", Release("0.2.0")))
    monkeypatch.setattr(update, "apply", install)
    button(page, "Check for updates").click()
    button(page, "Update").click()
    expect(page.locator("#output")).to_contain_text("Collecting")
    check(page, "settings-update")
    seen.set()
    expect(page.locator("#update")).to_contain_text("Restart DSH")


def test_a_broken_file_is_mended_in_the_page(home, visit):
    home.write(home.store.settings.path, '{\n  "awayMinutes": 5\n  "skin": "dark"\n}')
    page = visit("settings")
    expect(page.get_by_text("at line 3")).to_be_visible()
    check(page, "settings-broken")
    page.get_by_role("textbox").fill('{"awayMinutes": 5, "skin": "dark", "reflectStyle": "poem", "recallEnabled": 7}')
    button(page, "Save").click()
    expect(page.get_by_text("reflectStyle: Give one of: auto, life, professional.")).to_be_visible()
    button(page, "Use the defaults for these").click()
    expect(page.locator("#awayMinutes")).to_have_value("5")
    assert stored(home) == {"awayMinutes": 5, "skin": "dark", "reflectStyle": "auto", "recallEnabled": True}


def test_starting_afresh_keeps_the_broken_file(home, visit):
    home.write(home.store.settings.path, b"\0\1\xff")
    page = visit("settings")
    button(page, "Start afresh").click()
    confirm(page)
    expect(page.locator("#awayMinutes")).to_have_value("60")
    assert [path.read_bytes() for path in home.dsh.glob("*.broken-*")] == [b"\0\1\xff"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_wrong_value_of_any_setting_is_explained(home, language):
    keys = Settings().model_dump(by_alias=True)
    home.write(home.store.settings.path, json.dumps({key: [[]] for key in keys}))
    text = home.client.http.get("settings", params={"lang": language}).text
    assert [key for key in keys if not re.search(f">{key}[:：]", text)] == []


def test_the_manual_names_every_setting_with_its_default():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8")
    defaults = Settings().model_dump(mode="json", by_alias=True)
    assert [key for key, value in defaults.items() if f"| `{key}` | `{json.dumps(value)}` |" not in manual] == []
