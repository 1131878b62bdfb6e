import codecs

import pytest

from tests.support.home import Refused

CLEAN = "## 2027-01-02\n- 周五下午不发版。\n- Deploys go through port 8443.\n"
FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "gbk": CLEAN.encode("gbk"),
    "stars": CLEAN.replace("- ", "* ").encode(),
    "dots": CLEAN.replace("- ", "• ").encode(),
    "numbers": CLEAN.replace("- 周", "1、周").replace("- D", "2. D").encode(),
    "indented": CLEAN.replace("- ", "  - ").encode(),
    "loose": CLEAN.replace("\n", "  \n\n").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "title": f"# Shop\n\n{CLEAN}".encode(),
    "underlined title": f"Shop\n====\n\n{CLEAN}".encode(),
    "front matter": f"---\ntags:\n  - shop\n---\n{CLEAN}".encode(),
}


def entries(home):
    return [(entry.id, entry.text, entry.day, entry.topic) for entry in home.store.read(home.shelf().notes)]


@pytest.mark.parametrize("form", FORMS)
def test_a_file_gives_the_same_entries_however_it_was_saved_and_a_write_keeps_its_bytes(home, form):
    notes = home.shelf().notes
    home.write(notes, CLEAN)
    clean = entries(home)
    home.write(notes, FORMS[form])
    assert entries(home) == clean
    home.save("金额以分为单位。")
    assert notes.path.read_bytes().startswith(FORMS[form])
    home.restart()
    assert [text for _, text, _, _ in entries(home)] == [*(text for _, text, _, _ in clean), "金额以分为单位。"]


def test_a_file_that_cannot_hold_the_text_is_named_and_left_alone(home):
    original = "- Le café est prêt à 9 h, déjà payé.\n".encode("cp1252")
    home.write(notes := home.shelf().notes, original)
    with pytest.raises(Refused, match=r"MEMORY\.md.*UTF-8"):
        home.save("周五不发版")
    assert notes.path.read_bytes() == original


def test_a_file_that_is_not_text_is_reported_and_stops_nothing_else(home):
    home.write(home.shelf().notes, b"\x00\x01\x81\xff\x00")
    home.save("Prefer pnpm.", "memory_user")
    assert "Prefer pnpm." in home.context()
    assert "MEMORY.md is not text" in home.tool("memory_status")
    with pytest.raises(Refused, match="not text"):
        home.save("Port 8443.")


def test_a_write_goes_through_a_symlink(home, tmp_path):
    home.write(real := tmp_path / "vault" / "rules.md", "- One.\n")
    link = home.store.layout.user.notes.path
    link.parent.mkdir(parents=True)
    link.symlink_to(real)
    home.save("Two.", "memory_user")
    assert link.is_symlink()
    assert "Two." in real.read_text()
