"""`dsh-memory doctor` finds each kind of problem, and its fixes work."""

import json
import re

BRIDGE = "dsh-auto-memory-bridge"


def problems(dsh) -> dict[str, str]:
    done = dsh.cli("doctor", "--json", check=False)
    found = [each for each in json.loads(done.stdout)["findings"] if each["level"] == "problem"]
    assert done.returncode == (1 if found else 0)
    return {each["part"]: f"{each['text']} {each['fix']}" for each in found}


def follow(dsh, advice: str):
    dsh.cli(*re.search("`dsh-memory (.+?)`", advice)[1].split())


def test_a_new_home_needs_only_the_install(dsh):
    found = problems(dsh)
    assert set(found) == {"profile"}
    follow(dsh, found["profile"])
    dsh.tool("memory_note", dsh.project("shop"), content="Deploys go through port 8443.")
    said = dsh.cli("doctor").stdout
    assert "DSH 0.2.1" in said and "Entries: 1;" in said and said.endswith("No problems found.\n")


def test_a_moved_python_and_a_later_rival_are_named_with_fixes_that_work(dsh):
    dsh.cli("install")
    record = dsh.home / "profiles" / "web" / "node_modules" / BRIDGE / "installed.json"
    record.write_text(json.dumps({"python": str(dsh.root / "gone" / "python")}))
    dsh.add_plugin("web", "@fooxe/dsh-memory", "")

    found = problems(dsh)
    assert set(found) == {"bridge", "child", "rivals"}
    assert "gone" in found["child"] and "@fooxe/dsh-memory" in found["rivals"]
    follow(dsh, found["child"])
    follow(dsh, found["rivals"])
    assert problems(dsh) == {}


def test_a_disabled_row_a_blocked_folder_and_a_file_that_is_not_text_are_named(dsh):
    dsh.cli("install")
    (dsh.home / "profiles" / "web" / "cordis.patch.yml").write_text(f"- {{id: {BRIDGE}, disabled: true}}\n")
    (dsh.root / "a-file").touch()
    dsh.settings(memoryRoot=str(dsh.root / "a-file" / "projects"))
    (dsh.home / "memory").mkdir()
    (dsh.home / "memory" / "MEMORY.md").write_bytes(bytes(range(256)) * 8)

    found = problems(dsh)
    assert set(found) == {"profile", "folders", "index"}
    assert "cordis.patch.yml" in found["profile"] and "a-file" in found["folders"] and "MEMORY.md" in found["index"]


def test_an_old_dsh_and_broken_settings_are_told_in_chinese_too(dsh):
    dsh.cli("install")
    dsh.pretend("0.1.5-rc.1")
    (dsh.home / "dsh-auto-memory.json").write_text('{\n"locale": ,\n}')
    dsh.environment["LC_ALL"] = "zh_CN.UTF-8"

    found = problems(dsh)
    assert set(found) == {"dsh", "settings"}
    assert "记忆需要 DSH 0.2.1" in found["dsh"] and "dsh-auto-memory.json" in found["settings"]
