"""Installing outside the checkout with each installer, and updating from where that came."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from filelock import FileLock
from packaging.requirements import Requirement

from tests.host.publishing import NAME, Index, Project, repack
from tests.support.model import Call
from webui.core.assets import ROOT

TOOLS = Path(sys.executable).parent
RULE = "Deploys go through port 8443."
NEW_BRIDGE = "// A line of the newer bridge.\n"


@pytest.fixture(scope="module")
def dependencies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dependencies")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for requirement in (*project["dependencies"], *project["optional-dependencies"]["dsh"], "hatchling", "pip"):
        repack(Requirement(requirement), folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "remote")


@pytest.fixture
def index(dsh, tmp_path, dependencies):
    """Every installer's default index. With it, `dsh` is ready for them and has its own DSH on the PATH."""
    programs = dsh.root / "programs"
    programs.mkdir()
    for program in (TOOLS / "uv", TOOLS / "pipx", TOOLS / "dsh", Path(shutil.which("git"))):
        (programs / program.name).symlink_to(program)
    with Index(tmp_path / "index", dependencies) as served:
        dsh.environment |= {
            "PATH": f"{programs}{os.pathsep}{os.defpath}",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": served.url,
            "PIP_COMPILE": "0",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIPX_DEFAULT_PYTHON": sys.executable,
            "UV_DEFAULT_INDEX": served.url,
            "UV_PYTHON": sys.executable,
            "UV_PYTHON_DOWNLOADS": "never",
        }
        dsh.command = (dsh.user / ".local" / "bin" / "dsh-memory",)
        yield served
    shutil.rmtree(dsh.user)


def pip_install(dsh, *arguments):
    environment = dsh.user / "虚拟 环境"
    dsh.run(sys.executable, "-m", "venv", environment)
    dsh.run(environment / "bin" / "pip", "install", *arguments)
    dsh.command = (environment / "bin" / "dsh-memory",)


def assert_the_main_job_runs(dsh):
    shop = dsh.project("商店 shop")
    dsh.model.say(Call("memory_note", content=RULE), "Saved.")
    dsh.headless(shop, "remember that we deploy through port 8443")
    dsh.headless(shop, "hello")
    assert RULE in dsh.model.chats[-1].text
    assert str(dsh.user) in json.loads(in_bridge(dsh, "installed.json"))["python"]


def in_bridge(dsh, name: str) -> str:
    return (dsh.home / "profiles" / "headless" / "node_modules" / "dsh-auto-memory-bridge" / name).read_text("utf-8")


def checked(dsh) -> dict:
    return json.loads(dsh.cli("update", "--check", "--json").stdout)


def assert_updates(dsh, old: str, new: str, installer: str):
    found = checked(dsh)
    assert (found["state"], found["installed"], found["latest"]) == ("available", old, new)
    said = dsh.cli("update").stdout
    assert installer in said and f"Updated from {old} to {new}. Restart DSH" in said
    found = checked(dsh)
    assert (found["state"], found["installed"]) == ("current", new)


def assert_a_broken_release_is_undone(dsh, project, index):
    module = project.folder / "webui" / "__init__.py"
    working = module.read_bytes()
    module.write_bytes(working + b"import a_module_that_is_missing\n")
    project.release("1.0.1")
    project.build(index.ours)
    module.write_bytes(working)
    failed = dsh.cli("update", check=False)
    assert failed.returncode and "1.0.0 is still in place" in failed.stderr
    assert "a_module_that_is_missing" in failed.stderr


def test_uv_tool_installs_a_wheel_with_dsh_inside(dsh, project, index):
    wheel = project.build(dsh.root / "下载 files")
    (dsh.root / "programs" / "dsh").unlink()
    dsh.run("uv", "tool", "install", f"{wheel}[dsh]")
    assert_the_main_job_runs(dsh)
    with dsh.web() as web, web.client() as client:
        assert "<html" in client.get("/memory/", params={"cwd": str(dsh.root)}).text
        assert client.get("/memory/static/app.css").is_success

    project.release("9.0.0")
    project.build(index.ours)
    found = checked(dsh)
    assert (found["state"], found["command"]) == ("archive", "uv tool install --reinstall 'NEW.whl[dsh]'")


def test_settings_updates_a_uv_tool_from_its_git_remote_and_not_from_an_index(dsh, project, index):
    project.append("README.md", "\n")
    first = project.release("1.0.0")
    dsh.run("uv", "tool", "install", f"git+{project.folder.as_uri()}")
    project.release("9.0.0")
    project.build(index.ours)
    second = project.release("1.1.0")
    with dsh.web() as web, web.client() as client:
        assert f"1.1.0 ({second}) is available" in client.post("/memory/settings/check").text
        said = client.post("/memory/settings/update").text
    assert "uv tool upgrade" in said and f"Updated from 1.0.0 ({first}) to 1.1.0 ({second}). Restart DSH" in said
    assert checked(dsh)["state"] == "current"

    project.folder.rename(project.folder.with_name("moved"))
    assert "cannot be reached" in dsh.cli("update", check=False).stderr


def test_pipx_installs_from_git_and_takes_a_new_commit_of_the_same_version(dsh, project, index):
    project.append("README.md", "\n")
    first = project.release("1.0.0")
    dsh.environment["PIPX_HOME"] = str(dsh.user / "pipx")
    dsh.run("pipx", "install", "--backend", "pip", f"git+{project.folder.as_uri()}")
    assert_the_main_job_runs(dsh)

    project.append("bridge/host.js", NEW_BRIDGE)
    second = project.release("1.0.0")
    assert_updates(dsh, f"1.0.0 ({first})", f"1.0.0 ({second})", "pipx upgrade")
    assert in_bridge(dsh, "host.js").endswith(NEW_BRIDGE)


@pytest.mark.parametrize("install", [("uv", "tool", "install", "--index"), ("pipx", "install", "--index-url")])
def test_the_recorded_index_counts_and_not_the_default_one(dsh, project, index, dependencies, tmp_path, install):
    with Index(tmp_path / "own", dependencies) as own:
        project.build(own.ours)
        dsh.run(*install, own.url, NAME)
        assert_a_broken_release_is_undone(dsh, project, own)
        for version, place in (("9.0.0", index), ("2.0.0rc1", own), ("1.1.0", own)):
            project.release(version)
            project.build(place.ours)
        assert_updates(dsh, "1.0.0", "1.1.0", f"$ {install[0]} ")

    refused = dsh.cli("update", check=False)
    assert refused.returncode and f"{own.url}/{NAME}/ cannot be reached" in refused.stderr


def test_pip_updates_only_from_an_index_with_our_own_build_and_a_failure_changes_nothing(dsh, project, index, tmp_path):
    project.build(index.ours)
    pip_install(dsh, NAME)
    assert_the_main_job_runs(dsh)

    namesake = Project(tmp_path / "namesake")
    namesake.append("webui/__init__.py", "# Someone else's.\n")
    with Index(tmp_path / "elsewhere") as elsewhere:
        for version in ("1.0.0", "9.0.0"):
            namesake.release(version)
            namesake.build(elsewhere.ours)
        dsh.environment["PIP_INDEX_URL"] = elsewhere.url
        assert "cannot be traced" in dsh.cli("update").stdout
    dsh.environment["PIP_INDEX_URL"] = index.url

    project.append("bridge/host.js", NEW_BRIDGE)
    assert_a_broken_release_is_undone(dsh, project, index)
    assert RULE in dsh.tool("memory_read", dsh.project("商店 shop"), kind="notes")
    assert NEW_BRIDGE not in in_bridge(dsh, "host.js")

    project.release("1.2.0")
    project.build(index.ours)
    assert_updates(dsh, "1.0.0", "1.2.0", "pip install")
    assert in_bridge(dsh, "host.js").endswith(NEW_BRIDGE)


def test_a_checkout_gets_the_command_to_run(dsh):
    said = dsh.cli("update").stdout
    assert "git -C" in said and "--editable" in said and str(ROOT) in said


def test_two_updates_do_not_run_at_once(dsh):
    with FileLock(dsh.home / "dsh-auto-memory" / "update.lock"):
        assert "Another update is running" in dsh.cli("update", check=False).stderr
