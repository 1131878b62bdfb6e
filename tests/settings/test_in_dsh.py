"""Settings inside real DSH's own dialog."""

import json
import os
from pathlib import Path

from tests.support.browser import new_page
from tests.support.dsh import Dsh
from tests.support.frame import expect


def test_the_hosts_picker_and_models_are_used_and_an_export_downloads(browser, tmp_path):
    chosen, picker = tmp_path / "同步 盘", tmp_path / "bin" / "zenity"
    picker.parent.mkdir()
    picker.write_text(f"#!/bin/sh\necho '{chosen}'\n")
    picker.chmod(0o755)
    with Dsh(tmp_path) as dsh:
        dsh.tool("memory_note", dsh.project("shop"), content="Deploys go through port 8443.")
        # DSH offers its native picker where there is a display and zenity. This stand-in opens no window.
        dsh.environment.update(DISPLAY="none", PATH=f"{picker.parent}{os.pathsep}{os.defpath}")
        with dsh.web() as web, new_page(browser) as page:

            def open_section(name):
                section.locator(f"#to-{name}").click()
                expect(section.locator(f"#to-{name}")).to_have_attribute("aria-current", "true")
                expect(section.locator(".loading:visible")).to_have_count(0)
                if folder := os.environ.get("SCREENS"):
                    page.screenshot(path=Path(folder, f"dsh-{name}.png"))

            web.open(page)
            section = web.settings(page)
            section.locator("html[data-js-live]").wait_for()
            open_section("general")
            open_section("learning")
            section.get_by_role("button", name="Choose…").click()
            section.locator(".options button").nth(1).click()
            page.emulate_media(color_scheme="dark")
            open_section("storage")
            section.get_by_role("button", name="Browse… Project memory").click()
            expect(section.locator("#memoryRoot")).to_have_value(str(chosen))
            section.get_by_role("button", name="Save").click()
            expect(section.locator(".dsh-memory-toasts")).to_contain_text("Copied 2 files")
            with page.expect_download() as download:
                section.get_by_role("link", name="Export").click()
            download.value.save_as(archive := tmp_path / "export.zip")
            section.get_by_label("Import…").set_input_files(archive)
            expect(section.locator("#imported")).to_contain_text("1 was already here.")
            open_section("debug")
            expect(section.get_by_text("Connected through DSH")).to_be_visible()
        saved = json.loads((dsh.home / "dsh-auto-memory.json").read_text())
    assert saved["memoryRoot"] == str(chosen)
    assert saved["memoryProvider"].startswith("deepseek")
    assert saved["memoryModel"].startswith("deepseek")
