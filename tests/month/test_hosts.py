"""Several real processes on one home."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.connect_sessions import SessionFile
from tests.support.dsh import Dsh, memory_process, running, wait_for
from tests.support.learn import NOTHING, add, id_of, replace
from tests.support.month_hosts import Hosts, talk
from webui.host.model import ModelFault

DEPLOYS = {"changes": [add("Deploys use 8443.", "through 8443")]}


@pytest.fixture
def hosts(home):
    settings = {"autoConsolidateMinChars": 1, "autoConsolidateCooldownMinutes": 0, "reflectEnabled": False}
    home.write(home.dsh / "dsh-auto-memory.json", json.dumps(settings))
    with closing(Hosts(home, "2026-03-03T09:00")) as started:
        yield started


def current(home):
    return [note.text for note in home.store.read(home.shelf().notes) if not note.marks.trust.retired]


def held_call(hosts, reply):
    """The model's next call lasts until the event is set."""
    ended = threading.Event()
    hosts.model.replies.append(lambda request: ended.wait(300) and reply)
    return ended


def test_300_turns_on_two_hosts_with_a_restart_and_a_failing_model_share_one_cap(hosts):
    hosts.model.otherwise = ModelFault("SERVER")
    pair = hosts.start(2)
    for n in range(300):
        talk(pair[n % 2], f"turn {n}", session=f"s{n}", cwd=f"/p/project{n % 3}")
        if n % 30 == 0:
            hosts.round(*pair, hours=1)
        if n == 40:
            pair[0].process.stdin.close()
            pair[0].process.stdin = None
            pair[0].process.wait()
            pair[:1] = hosts.start(1)
    assert len(hosts.model.requests) == 8
    for host in pair:
        status = host.post("commands/memories", cwd="/p/project0")["text"]
        assert "8 of 8 for consolidation" in status and "8 failed" in status and "100 turns are waiting" in status


def test_two_hosts_run_no_job_twice(hosts):
    pair = hosts.start(2)
    for n in range(30):
        talk(pair[n % 2], f"<{n}>", session=f"s{n}")
        if n % 5 == 4:
            hosts.round(*pair)
        if n == 14:
            hosts.clock.advance(days=1)
    wait_for(lambda: "<29>" in hosts.model.sent or hosts.round(*pair, days=1), "the last turn")
    assert sorted(map(int, re.findall(r"<(\d+)>", hosts.model.sent))) == list(range(30))


def test_a_killed_hosts_job_is_left_alone_until_its_lease_ends_and_then_done_once(home, hosts):
    ended, (first,) = held_call(hosts, NOTHING), hosts.start(1)
    hosts.model.replies.append(DEPLOYS)
    talk(first, "We deploy through 8443.")
    wait_for(lambda: hosts.model.requests, "the call")
    (second,) = hosts.start(1)
    hosts.round(second)
    first.process.kill()
    ended.set()
    assert len(hosts.model.requests) == 1
    hosts.round(second, minutes=6)
    assert len(hosts.model.requests) == 2 and current(home) == ["Deploys use 8443."]


def test_eight_processes_and_an_editor_lose_nothing_during_a_slow_consolidation(home, hosts):
    ended, eight = held_call(hosts, DEPLOYS), hosts.start(8)
    eight[0].tool("memory_note", content="The cache is Redis.")
    talk(eight[0], "We deploy through 8443.")
    wait_for(lambda: hosts.model.requests, "the call")
    path = home.shelf().notes.path
    path.write_text(path.read_text().replace("Redis", "Valkey") + "- Typed in an editor.\n")
    texts = [[f"Writer {writer} saved note {count}." for count in range(50)] for writer in range(8)]

    def write(client, own):
        for text in own:
            client.tool("memory_note", content=text)
            if text.endswith(" 25."):
                ended.set()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, eight, texts))
    wait_for(lambda: "Deploys use 8443." in current(home), "the consolidation")
    others = ["The cache is Valkey.", "Typed in an editor.", "Deploys use 8443."]
    assert sorted(current(home)) == sorted([*others, *(text for own in texts for text in own)])


def peak_megabytes(client):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{client.process.pid}/status").read_text())[1]) / 1024


def test_a_200_mb_session_is_read_in_bounded_memory_and_ends_on_the_final_decision(home, hosts):
    def learn(asked):
        if "decided on NATS" not in asked.prompt:
            return {"changes": [add("The queue is Kafka.", "decided on Kafka")] * ("on Kafka" in asked.prompt)}
        return {"changes": [replace(id_of(asked, "Kafka"), "The queue is NATS.", "decided on NATS")]}

    hosts.model.otherwise = learn
    (host,) = hosts.start(1)
    talk(host, "A first turn, so that all the code is loaded.")
    hosts.round(host)
    before = peak_megabytes(host)
    line = " ".join(f"row{n}" for n in range(520_000))
    file = SessionFile(home.dsh, at="2026-03-02T09:00:00+00:00")
    for n in range(40):
        said = {5: line, 20: "We decided on Kafka.", 39: "Kafka is out, we decided on NATS."}
        file.turn(said.get(n, f"Step {n}. {line[:4000]}"), provider="local", calls=[("read", {})], output=line)
    assert len(line) > 5_000_000
    host.post("commands/memories", input="rescan", provider="local")
    wait_for(lambda: current(home) == ["The queue is NATS."], "the reversal")
    assert "Kafka" in home.shelf().notes.path.read_text()
    assert max(len(request.prompt) for request in hosts.model.requests) < 65_000
    assert len(hosts.model.requests) <= 5
    assert peak_megabytes(host) - before < 60


def test_twenty_hosts_killed_outright_leave_no_process_of_ours(tmp_path):
    def kill(dsh, number):
        with dsh.starting("sdk") as host:
            ours = [wait_for(lambda: memory_process(host), "the memory process")]
            if number % 2:
                wait_for(ours[0].net_connections, "the memory process to listen")
            with suppress(psutil.NoSuchProcess):
                ours += ours[0].children(recursive=True)
            host.kill()
        return ours

    with Dsh(tmp_path) as dsh:
        left = [process for number in range(20) for process in kill(dsh, number)]
        wait_for(lambda: not any(map(running, left)), "our processes to end")
