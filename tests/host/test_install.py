"""`install`, `uninstall` and `web`, on profiles that real DSH made."""

import json
import sys
from pathlib import Path

import pytest

BRIDGE = "dsh-auto-memory-bridge"
PEER = "@a9i5k4/dsh-auto-memory"


@pytest.fixture
def profile(dsh) -> Path:
    dsh.rows("web")
    return dsh.home / "profiles" / "web"


def snapshot(folder: Path) -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def bundles(profile: Path) -> list[str]:
    return json.loads((profile / "package.json").read_bytes())["dsh"]["profile"]["bundles"]


def test_installing_twice_and_uninstalling_leaves_the_profile_as_it_was(dsh, profile):
    dsh.add_plugin("web", "dsh-weather", "export function apply(ctx) { ctx.tools.register({ name: 'forecast' }) }")
    (profile / "cordis.patch.yml").write_bytes(b"# mine\r\n- {id: timer, config: {note: kept}}\r\n")
    before = snapshot(profile)
    # Neither Node nor pnpm is within reach.
    dsh.environment["PATH"] = str(dsh.root / "nothing")

    assert "is installed" in dsh.cli("install").stdout
    installed = snapshot(profile)
    assert "already installed" in dsh.cli("install").stdout
    assert snapshot(profile) == installed
    assert {path for path in before if before[path] != installed[path]} == {profile / "package.json"}
    assert f"name: {BRIDGE}" in dsh.rows("web")

    assert "Your notes stay" in dsh.cli("uninstall").stdout
    assert snapshot(profile) == before
    assert "not installed" in dsh.cli("uninstall").stdout


def test_installing_mends_a_damaged_bridge(dsh, profile):
    dsh.cli("install")
    whole = snapshot(profile)
    (profile / "node_modules" / BRIDGE / "host.js").write_text("broken")
    (profile / "local" / BRIDGE / "client.js").unlink()
    dsh.cli("install")
    assert snapshot(profile) == whole


@pytest.mark.parametrize(
    ("name", "source", "reason"),
    [(PEER, "", "same memory files"), ("dsh-brain", 'defineTool({\n  name: "memory_recall",', "memory_recall")],
)
def test_a_rival_stops_the_install_until_it_is_replaced_and_comes_back_after(dsh, profile, name, source, reason):
    dsh.add_plugin("web", name, source)
    dsh.add_plugin("web", "dsh-weather", "// Works well beside memory_recall.")
    before = snapshot(profile)

    refused = dsh.cli("install", check=False)
    assert refused.returncode and name in refused.stderr and reason in refused.stderr and "--replace" in refused.stderr
    assert snapshot(profile) == before

    assert name in dsh.cli("install", "--replace").stdout
    dsh.cli("install")
    assert bundles(profile)[2:] == ["dsh-weather", BRIDGE]
    assert name in dsh.cli("uninstall").stdout
    assert snapshot(profile) == before


def test_a_rival_that_is_already_off_is_left_so(dsh, profile):
    dsh.add_plugin("web", PEER, "", row="auto-memory")
    (profile / "cordis.patch.yml").write_text("- {id: auto-memory, disabled: true}\n")
    dsh.cli("install")
    assert bundles(profile)[2:] == [PEER, BRIDGE]


def test_a_rival_in_the_users_own_patch_file_is_named_with_the_line_to_add(dsh, profile):
    (profile / "mine.mjs").write_text("export function apply(ctx) { ctx.tools.register({ name: 'memory_log' }) }")
    (profile / "cordis.patch.yml").write_text("- insert: [{id: my-memory, name: ./mine.mjs}]\n")
    assert "- {id: my-memory, disabled: true}" in dsh.cli("install", "--replace", check=False).stderr
    assert BRIDGE not in bundles(profile)


def test_an_older_dsh_is_told_which_version_is_needed(dsh):
    dsh.pretend("0.1.5-rc.1")
    refused = dsh.cli("install", check=False)
    assert refused.returncode and "0.2.1" in refused.stderr and "0.1.5-rc.1" in refused.stderr
    assert not (dsh.home / "profiles").exists()
    dsh.cli("install", "--bundled")


def test_with_no_profile_of_that_name_or_a_broken_one_nothing_is_written(dsh, profile):
    assert "does not exist" in dsh.cli("install", "--profile", "nope", check=False).stderr
    assert "cannot be the name" in dsh.cli("install", "--profile", "../web", check=False).stderr
    (profile / "package.json").write_text('{"dsh": ')
    before = snapshot(dsh.home / "profiles")
    for command in ("install", "uninstall"):
        refused = dsh.cli(command, check=False)
        assert refused.returncode and "package.json" in refused.stderr and "Traceback" not in refused.stderr
    assert snapshot(dsh.home / "profiles") == before


def test_web_repairs_only_the_wheel(dsh, profile):
    dsh.pretend("0.3.0")
    started = dsh.cli("web", "--port", "8080", "--no-open").stdout
    assert started == "--profile web --port 8080 --no-open\n"

    dsh.environment["PATH"] = str(Path(sys.executable).parent)
    assert "dsh-auto-memory-wheel-repair" in dsh.cli("web", "--dump-config").stdout
