import json
import shutil

import pytest

from tests.support.home import Refused
from tests.support.repository import git, repository
from webui.store.home import Home
from webui.store.project_root import key_of

NOTE = "Deploys go through port 8443."


def earlier(home, path, text):
    home.write(home.dsh / "memory" / "workspaces" / key_of(str(path)) / "MEMORY.md", f"\n## 2026-08-18\n- {text}")


def test_a_sub_folder_and_a_worktree_share_the_projects_memory(home, tmp_path):
    shop = repository(tmp_path / "shop")
    (shop / "web").mkdir()
    git(shop, "worktree", "add", "-b", "fix", tmp_path / "fix")
    home.save(NOTE, cwd=shop / "web")
    assert NOTE in home.context(cwd=shop)
    assert NOTE in home.context(cwd=tmp_path / "fix")


def test_a_folder_cannot_claim_to_be_another_repositorys_worktree(home, tmp_path):
    shop = repository(tmp_path / "shop")
    git(shop, "worktree", "add", "-b", "fix", tmp_path / "fix")
    home.write(tmp_path / "download" / ".git", (tmp_path / "fix" / ".git").read_text())
    home.save(NOTE, cwd=shop)
    assert home.context(cwd=tmp_path / "download") == ""


def test_the_walk_never_ends_at_the_home_folder(home):
    repository(home.user)
    home.save(NOTE, cwd=home.user / "one")
    assert home.context(cwd=home.user / "two") == ""


def test_a_marker_or_the_environment_names_the_project(home, tmp_path, monkeypatch):
    mono = repository(tmp_path / "mono")
    (mono / "api" / ".dsh" / "memory").mkdir(parents=True)
    home.save(NOTE, cwd=mono / "api" / "src")
    assert NOTE in home.context(cwd=mono / "api")
    assert home.context(cwd=mono) == ""
    monkeypatch.setenv("DSH_MEMORY_PROJECT_DIR", str(mono / "api"))
    assert NOTE in home.context(cwd="/elsewhere")


def test_two_projects_with_one_key_never_share_notes(home):
    home.save(NOTE, cwd="/p/a-b")
    home.save("Uses Hugo.", cwd="/p/a/b")
    home.restart()
    assert NOTE not in home.context(cwd="/p/a/b")
    assert "Hugo" in home.context(cwd="/p/a/b")
    assert "Hugo" not in home.context(cwd="/p/a-b")


def test_a_session_header_says_whose_an_earlier_folder_is(home):
    earlier(home, "/p/a-b", NOTE)
    home.write(home.dsh / "sessions" / "--p-a-b--" / "s1" / "session.jsonl", json.dumps({"cwd": "/p/a-b"}) + "\n")
    assert home.context(cwd="/p/a/b") == ""
    assert NOTE in home.context(cwd="/p/a-b")


def test_windows_spellings_of_a_path_are_one_project(home):
    home.save(NOTE, cwd="d:/App/")
    assert NOTE in home.context(cwd="D:\\app")


def test_folders_keyed_by_a_sub_folder_count_and_a_neighbours_do_not(home, tmp_path):
    shop = repository(tmp_path / "shop")
    (shop / "web").mkdir()
    (tmp_path / "shop-admin").mkdir()
    earlier(home, shop / "web", NOTE)
    earlier(home, tmp_path / "shop-admin", "Admin uses Vue.")
    assert NOTE in home.context(cwd=shop)
    assert "Vue" not in home.context(cwd=shop)


def test_an_old_project_folder_is_copied_once_and_left_in_place(home, tmp_path):
    old = tmp_path / "blog" / ".dsh-memory"
    home.write(old / "MEMORY.md", "- Uses Hugo.")
    home.write(old / "backup" / "MEMORY.md", "- A backup.")
    assert "Hugo" in home.context(cwd=old.parent)
    assert home.search("Hugo", cwd=old.parent) == ["Uses Hugo."]
    home.tool("memory_forget", cwd=old.parent, id=home.store.read(home.shelf(old.parent).notes)[0].id)
    home.restart()
    assert home.context(cwd=old.parent) == ""
    assert (old / "MEMORY.md").read_text() == "- Uses Hugo."
    assert not (home.shelf(old.parent).folder / "backup").exists()


def test_a_moved_repository_finds_its_memory_and_a_second_clone_does_not(home, tmp_path):
    shop = repository(tmp_path / "shop")
    home.save(NOTE, cwd=shop)
    shutil.copytree(shop, tmp_path / "copy")
    assert home.context(cwd=tmp_path / "copy") == ""
    moved = shop.rename(tmp_path / "store")
    assert NOTE in home.context(cwd=moved)
    home.save("Uses Postgres.", cwd=moved)
    home.restart()
    assert NOTE in home.context(cwd=moved)
    assert "Postgres" in home.context(cwd=moved)
    assert home.context(cwd=tmp_path / "copy") == ""


def test_a_repository_that_got_its_commit_and_remote_later_is_found_after_a_move(home, tmp_path):
    (shop := tmp_path / "shop").mkdir()
    git(shop, "init")
    home.save(NOTE, cwd=shop)
    git(shop, "commit", "--allow-empty", "-m", "first")
    home.save("Uses Postgres.", cwd=shop)
    git(shop, "remote", "add", "origin", "git@example.com:lin/shop.git")
    home.save("Uses pnpm.", cwd=shop)
    moved = shop.rename(tmp_path / "store")
    assert NOTE in home.context(cwd=moved)
    assert home.post("search", cwd=str(moved), query="8443")["hits"][0]["workspace"] == str(moved)


@pytest.mark.parametrize("named", ["~/shop", "{}/", "{}"])
def test_a_project_that_is_off_is_found_under_none_of_its_earlier_names(home, named):
    shop = repository(home.user / "shop")
    (shop / "web").mkdir()
    earlier(home, shop / "web", "The walrus port is 1.")
    home.save("The walrus port is 2.", cwd="/old/shop")
    home.store.workspaces.relink(home.store.workspaces.resolve(str(shop)), key_of("/old/shop"))
    home.save("The walrus port is 3.", cwd=shop, scope="team")
    home.save("Blog posts about the walrus are drafts until they are reviewed.", cwd="/p/blog")
    assert len(home.search("walrus port", cwd="/p/other")) == 4
    home.configure(disabledProjects=[named.format(shop)])
    assert home.context(cwd=shop) == ""
    assert [text[:4] for text in home.search("walrus port", cwd="/p/other", limit=1)] == ["Blog"]


def test_memory_from_another_machine_can_be_relinked(home, tmp_path):
    (shop := tmp_path / "shop").mkdir()
    home.save(NOTE, cwd="D:\\Work\\shop")
    home.save("Uses Postgres.", cwd=shop)
    workspaces = home.store.workspaces
    [orphan] = workspaces.orphans()
    workspaces.relink(workspaces.resolve(str(shop)), orphan.shelf.name)
    assert NOTE in home.context(cwd=shop)
    assert "Postgres" in home.context(cwd=shop)
    assert not workspaces.orphans()


@pytest.mark.parametrize("cwd", ["../../etc", "shop", "/p/a\0b", "memory:../..", "memory:"])
def test_a_cwd_that_names_no_project_is_refused(home, cwd):
    with pytest.raises(Refused):
        home.save(NOTE, cwd=cwd)


@pytest.mark.parametrize("cwd", ["/", "/../..", "/p/../../x", "C:\\..\\..", "/" + "长" * 80 + "/" + "长" * 80, ""])
def test_no_cwd_reaches_outside_the_store(home, tmp_path, cwd):
    home.save(NOTE, cwd=cwd)
    [written] = tmp_path.rglob("MEMORY.md")
    assert written.parent.parent == home.dsh / "memory" / "workspaces"
    assert NOTE in home.context(cwd=cwd)


def test_an_absolute_project_folder_is_shared_by_all(home, tmp_path):
    home.configure(projectMemoryDir=str(tmp_path / "one"))
    home.save(NOTE)
    assert NOTE in home.context(cwd="/p/blog")
    assert NOTE in (tmp_path / "one" / "MEMORY.md").read_text()


def test_the_earlier_plugins_memory_is_found_when_dsh_home_is_elsewhere(home, tmp_path):
    home.write(home.user / ".dsh" / "memory" / "MEMORY.md", "- Prefer pnpm.")
    assert Home.at(tmp_path / "dsh", home.user).memory == tmp_path / "dsh" / "memory"
    home.write(tmp_path / "dsh" / "memory" / "polling-heartbeat.json", "{}")
    assert Home.at(tmp_path / "dsh", home.user).memory == home.user / ".dsh" / "memory"
