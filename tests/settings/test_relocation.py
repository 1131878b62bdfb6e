import json

import pytest

from webui.core import files
from webui.core.errors import Refusal
from webui.store import recovery, relocation, revising
from webui.store.entry import PERSON, Trust
from webui.tools.erasing import erase


def move(home, folder):
    return relocation.save_settings(home.store, {"userMemoryDir": str(folder), "memoryRoot": str(folder / "projects")})


def snapshot(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != files.LOCK_NAME)
    return {str(path.relative_to(folder)).replace("workspaces", "projects"): path.read_bytes() for path in found}


def test_the_memory_is_copied_whole_and_the_old_files_stay(home, tmp_path):
    home.save("Answer in Chinese.", "memory_user")
    note = home.save("Deploys go through port 8443.")
    home.write(home.shelf().folder / "hub" / "unknown.json", "{}")
    home.write(home.memory.connect.links.path, "{}")
    before = snapshot(home.paths.memory)
    assert move(home, new := tmp_path / "同步 盘").copied == 5
    assert snapshot(new) == before
    home.save("Written after the change.")
    assert snapshot(home.paths.memory) == before
    assert home.memory.lookup.get(note).file.path.is_relative_to(new)
    assert home.search("8443").count("Deploys go through port 8443.") == 1


def test_a_folder_that_has_memory_keeps_it_and_gains_ours(home, tmp_path):
    note = home.save("Deploys go through port 8443.")
    theirs = f"# Mine\r\n- 别的机器上写的笔记，关于订单库\r\n- Deploys go through nginx. <!-- id={note} -->\r\n".encode(
        "gbk"
    )
    home.write(target := tmp_path / "new/projects/---p-shop--/MEMORY.md", theirs)
    assert move(home, tmp_path / "new").merged == 1
    assert target.read_bytes().startswith(theirs)
    assert all(word in home.context() for word in ("8443", "订单库", "nginx"))


def test_a_file_that_cannot_be_merged_is_set_beside_the_other_and_offered(home, tmp_path):
    home.save("部署走 8443 端口")
    home.write(target := tmp_path / "new/projects/---p-shop--/MEMORY.md", "- Café prices in €.\n".encode("cp1252"))
    assert move(home, tmp_path / "new").aside == 1
    assert target.read_text("cp1252") == "- Café prices in €.\n"
    assert [offer.entry.text for offer in recovery.offers(home.store, [home.shelf()])] == ["部署走 8443 端口"]


def test_going_back_to_an_earlier_folder_revives_nothing(home, tmp_path):
    names = "forgotten", "erased", "disputed", "reworded", "verified"
    ids = {name: home.save(f"A note that gets {name}.") for name in names}
    move(home, tmp_path / "new")
    entry = {name: home.memory.lookup.get(entry_id) for name, entry_id in ids.items()}
    revising.forget(home.store, [entry["forgotten"]], PERSON)
    erase(home.memory, [entry["erased"]])
    revising.mark(home.store, [entry["disputed"]], PERSON, trust=Trust.DISPUTED)
    revising.mark(home.store, [entry["verified"]], PERSON, trust=Trust.VERIFIED)
    revising.reword(home.store, entry["reworded"], "New words.", PERSON)
    relocation.save_settings(home.store, {"userMemoryDir": "", "memoryRoot": ""})
    notes = home.store.read(home.shelf().notes)
    assert {entry.text: entry.marks.trust for entry in notes if not entry.marks.trust.retired} == {
        "A note that gets verified.": Trust.VERIFIED,
        "New words.": Trust.CANDIDATE,
    }
    assert len(notes) == 6


def test_another_projects_folder_with_the_same_key_is_left_alone(home, tmp_path):
    home.save("The dashed project.", cwd="/p/a-b")
    taken = tmp_path / "new/projects/---p-a-b--"
    home.write(taken / "workspace.json", json.dumps({"path": "/p/a/b"}))
    home.write(taken / "MEMORY.md", "- The nested project.\n")
    move(home, tmp_path / "new")
    assert "dashed" in home.context(cwd="/p/a-b")
    assert (taken / "MEMORY.md").read_text() == "- The nested project.\n"


def test_a_note_saved_during_the_copy_is_not_left_behind(home, tmp_path, monkeypatch):
    home.save("Before.")
    update = home.store.settings.update

    def late(values):
        home.save("During the copy.")
        home.save("In a project that is new.", cwd="/p/blog")
        return update(values)

    monkeypatch.setattr(home.store.settings, "update", late)
    move(home, tmp_path / "new")
    assert "During the copy." in home.context()
    assert "that is new" in home.context(cwd="/p/blog")


def test_only_memory_leaves_a_user_folder_that_holds_other_things(home, tmp_path):
    home.save("Answer in Chinese.", "memory_user")
    home.write(home.paths.memory / "holiday.jpg", b"\0")
    relocation.save_settings(home.store, {"userMemoryDir": str(new := home.paths.memory / "inner")})
    assert list(snapshot(new)) == ["MEMORY.md"]


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        ("~/file", "is a file"),
        ("~/file/below", "Cannot write"),
        ("D:\\memory", "another system"),
        ("~/.dsh/dsh-auto-memory/index", "index and state"),
        ("~/.dsh/memory/workspaces/---p-shop--", "same folder"),
    ],
)
def test_an_unfit_folder_is_refused_and_nothing_changes(home, folder, cause):
    home.write(home.user / "file", "x")
    with pytest.raises(Refusal, match=cause) as refused:
        relocation.save_settings(home.store, {"userMemoryDir": folder, "awayMinutes": 5})
    assert refused.value.setting == "userMemoryDir"
    assert not home.store.settings.path.exists()
