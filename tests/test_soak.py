"""Two servers, the command line and an editor share one home while processes die and state is damaged."""

import json
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from tests.support.home import CWD, Refused, eventually
from webui.store import recovery

SECONDS = float(os.environ.get("SOAK_SECONDS", "20"))


def test_no_acknowledged_entry_is_lost_and_nothing_needs_repair(home):
    chance, stop = random.Random(11), threading.Event()
    hosts, acknowledged, refusals = [home.serve(), home.serve()], [], []
    hosts[0].tool("memory_note", content="The first note.")
    notes = home.dsh / "memory" / "workspaces" / "---p-shop--" / "MEMORY.md"

    def chat(slot):
        visible, count = [], 0
        while not stop.wait(0.02):
            text = f"Host {slot} recorded fact{slot}x{(count := count + 1)}."
            try:
                hosts[slot].tool("memory_note", session=f"s{slot}", content=text)
                acknowledged.append(text)
                visible = [
                    *visible[-20:],
                    hosts[slot].post("context", session=f"s{slot}", message=text, visible=visible)["id"],
                ]
            except httpx.TransportError:
                continue
            except Refused as refused:
                refusals.append(str(refused))

    def type_commands():
        count = 0
        while not stop.is_set():
            text = f"The command line recorded line {(count := count + 1)}."
            if home.cli("tool", "memory_note", json.dumps({"content": text}), "--cwd", CWD).returncode == 0:
                acknowledged.append(text)

    def edit():
        while not stop.wait(0.7):
            loaded = notes.read_text()
            time.sleep(0.05)
            notes.with_suffix(".swap").write_text(f"{loaded}- Typed at {time.time()}.\n")
            notes.with_suffix(".swap").replace(notes)

    def damage(pattern):
        for path in home.paths.data.glob(pattern):
            if path.is_file() and "lock" not in path.name:
                (broken := path.with_name("broken")).write_bytes(b"garbage" * 600)
                broken.replace(path)

    with ThreadPoolExecutor(4) as pool:
        workers = [pool.submit(chat, 0), pool.submit(chat, 1), pool.submit(type_commands), pool.submit(edit)]
        deadline, harms = (
            time.monotonic() + SECONDS,
            ["index/**/meta.json", "audit.db", "index/**/*.idx", "exposure.db"],
        )
        try:
            while time.monotonic() < deadline or harms:
                time.sleep(chance.uniform(1, 3))
                hosts[slot := chance.randrange(2)].process.kill()
                hosts[slot] = home.serve()
                if harms:
                    damage(harms.pop())
        finally:
            stop.set()
        for worker in workers:
            worker.result()

    assert len(acknowledged) > 50
    assert [refusal for refusal in refusals if "try again" not in refusal.lower()] == []
    hosts[0].tool("memory_note", content="The last note mentions zeppelins.")
    for host in hosts:
        eventually(lambda host=host: host.post("search", query="zeppelins")["hits"])
    present = {entry.text for entry in home.store.read(home.shelf().notes)}
    restorable = {offer.entry.text for offer in recovery.offers(home.store, [home.shelf()])}
    assert set(acknowledged) - present - restorable == set()


def test_memory_use_stays_flat_over_many_sessions(home):
    host = home.serve()
    for number in range(30):
        host.tool("memory_note", content=f"Service alpha{number} listens on port {9000 + number}.")

    def resident_after(sessions):
        for number in sessions:
            note = host.post("context", session=f"s{number}", message=f"which port does alpha{number % 30} use?")
            host.post("context", session=f"s{number}", message="thanks", visible=[note["id"]])
        return psutil.Process(host.process.pid).memory_info().rss

    warm = resident_after(range(300))
    assert resident_after(range(300, 900)) - warm < 10 << 20
