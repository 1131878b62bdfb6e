import os
import random
import resource
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.support.home import Refused
from webui.core import files
from webui.store import recovery
from webui.store.entry import PERSON


def saved(home):
    return [entry.text for entry in home.store.read(home.shelf().notes)]


def test_four_processes_lose_none_of_400_writes(home):
    def write(number):
        client = home.serve()
        for count in range(100):
            client.tool("memory_note", content=f"Writer {number} saved note {count}.")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert len(set(saved(home))) == len(saved(home)) == 400
    assert home.search("Writer 3 saved note 99")[0] == "Writer 3 saved note 99."


def test_fifty_writes_at_once_are_all_kept(home):
    client = home.client
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(lambda number: client.tool("memory_note", content=f"Note {number}."), range(50)))
    assert len(set(saved(home))) == 50


def test_a_killed_process_loses_no_acknowledged_write_and_leaves_no_lock(home):
    chance, acknowledged = random.Random(3), []
    for attempt in range(6):
        client = home.serve()
        client.tool("memory_note", content=f"Round {attempt} began.")
        killer = threading.Timer(chance.uniform(0.01, 0.3), client.process.kill)
        killer.start()
        with pytest.raises(httpx.TransportError):
            while True:
                client.tool("memory_note", content=(text := f"Round {attempt} note {len(acknowledged)}."))
                acknowledged.append(text)
        killer.join()
    home.save("After the last kill.")
    assert set(acknowledged) <= set(saved(home))
    assert not list(home.shelf().folder.glob(".*.tmp"))


def test_a_full_disk_gives_a_clear_error_and_leaves_the_file_intact(home):
    original = "".join(f"- Note {number} of many.\n" for number in range(20)) + f"<!-- {'.' * 2_000_000} -->\n"
    home.write(notes := home.shelf().notes, original)
    client = home.serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000)))
    with pytest.raises(Refused, match=r"Cannot write .*MEMORY\.md: File too large"):
        client.tool("memory_note", content="One more.")
    assert notes.path.read_text() == original
    assert not list(notes.path.parent.glob(".*.tmp"))


@pytest.mark.parametrize("target", ["folder", "file"])
def test_a_read_only_place_gives_a_clear_error_and_leaves_the_file_intact(home, target):
    home.save("First.")
    notes = home.shelf().notes.path
    original = notes.read_bytes()
    (notes.parent if target == "folder" else notes).chmod(0o500)
    # Root may write anywhere until it gives up that power.
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [sys.executable, "-m", "webui", "tool", "memory_note", '{"content": "Second."}', "--cwd", "/p/shop"]
    done = subprocess.run([*powerless, *command], capture_output=True, text=True)
    assert done.returncode == 1
    assert "MEMORY.md" in done.stderr
    assert "Permission denied" in done.stderr or "read-only" in done.stderr
    assert notes.read_bytes() == original


def test_a_rename_that_fails_is_retried_and_then_the_text_is_kept_for_later(home, monkeypatch):
    home.save("First.")
    failures, rename = [2], Path.replace

    def held_open(self, target):
        failures[0] -= 1
        if failures[0] >= 0:
            raise PermissionError(13, "The file is in use")
        return rename(self, target)

    monkeypatch.setattr(Path, "replace", held_open)
    home.save("Second.")
    failures[0] = 99
    with pytest.raises(Refused, match="in use"):
        home.save("Third.")
    failures[0] = 0
    offers = recovery.offers(home.store, [home.shelf()])
    assert [(offer.entry.text, offer.reason) for offer in offers] == [("Third.", "unsaved")]
    recovery.accept(home.store, offers, PERSON)
    assert saved(home) == ["First.", "Second.", "Third."]


def test_an_editor_that_saves_during_a_write_is_not_overwritten(home, monkeypatch):
    home.save("First.")
    notes, sync, waiting = home.shelf().notes.path, os.fsync, ["- Typed.\n"]

    def save_meanwhile(handle):
        sync(handle)
        if waiting:
            time.sleep(0.01)
            notes.write_text(notes.read_text() + waiting.pop())

    monkeypatch.setattr(files.os, "fsync", save_meanwhile)
    home.save("Second.")
    assert saved(home) == ["First.", "Typed.", "Second."]


@pytest.mark.parametrize("running", [True, False])
def test_damaged_state_needs_no_repair(home, running):
    home.save("Deploys go through port 8443.")
    home.context("hello", session="s")
    if not running:
        home.restart()
    for state in home.paths.data.glob("*.db*"):
        if not state.name.endswith(("-shm", ".lock")):
            state.write_bytes(b"garbage" * 1000)
    home.save("Refunds are deduplicated.")
    assert "8443" in home.context("hello", session="t")
    assert home.search("refunds") == ["Refunds are deduplicated."]
