import json
import tracemalloc
from itertools import pairwise

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from tests.support.connect_sessions import SessionFile
from webui.connect import dsh_sessions, jsonl
from webui.connect.dsh_sessions import Cursor, session_at, sessions, turns
from webui.connect.jsonl import Lines
from webui.core.errors import StorageFault


def said(turn):
    return [(message.role, message.text) for message in turn.messages]


def test_a_turn_has_its_words_and_calls_but_nothing_of_ours(home):
    calls = [("memory_log", {"note": "x"}), ("bash", {"command": "ls"})]
    SessionFile(home.dsh, origin="subagent").turn("用 pnpm", "好的", calls=calls)
    [session] = sessions(home.paths)
    [turn] = turns(session)
    assert (session.id, session.cwd, session.origin) == ("session-1", "/p/shop", "subagent")
    assert said(turn) == [("user", "用 pnpm"), ("assistant", "好的")]
    assert [(call.name, call.arguments) for call in turn.calls] == [calls[1]]
    assert (turn.provider, turn.reason, turn.number) == ("deepseek-official", "completed", 1)
    assert turn.started < turn.ended


def test_reading_goes_on_from_a_cursor_with_the_provider_and_an_open_turn_waits(home):
    file = SessionFile(home.dsh).turn("one", provider="local").turn("two", provider="", finished=False)
    session = session_at(file.path)
    [first] = turns(session)
    file.end()
    [second] = turns(session, Cursor.parse(str(first.cursor)))
    assert (said(second)[0], second.provider) == (("user", "two"), "local")
    assert not list(turns(session, second.cursor))


def test_a_fork_gives_only_its_own_turns(home):
    file = SessionFile(home.dsh, isSeeded=True)
    file.time -= 60_000
    file.turn("inherited")
    file.time += 120_000
    file.turn("its own")
    assert [said(turn)[0][1] for turn in turns(session_at(file.path))] == ["its own"]


def test_the_newest_format_in_a_folder_is_the_session(home):
    file = SessionFile(home.dsh)
    file.path.with_name("session.jsonl.zstd").write_bytes(b"stale")
    assert list(dsh_sessions.session_files(home.paths)) == [file.path]


def test_damage_is_named_after_the_turns_before_it(home):
    file = SessionFile(home.dsh).turn("before")
    file.path.write_bytes(file.path.read_bytes() + b"not a frame at all")
    reading = turns(session_at(file.path))
    assert said(next(reading))[0] == ("user", "before")
    with pytest.raises(StorageFault, match=r"session\.v4"):
        next(reading)


def test_a_large_file_with_a_huge_line_is_read_in_little_memory(home):
    file = SessionFile(home.dsh)
    output = " ".join(map(str, range(700_000)))
    for number in range(12):
        file.turn(f"question {number}", calls=[("bash", {})], output=output)
    tracemalloc.start()
    count = sum(1 for _ in turns(session_at(file.path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 12
    assert peak < 5 * len(output)


def test_a_line_past_the_limit_is_counted_and_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 300_000)
    path = tmp_path / "a.jsonl"
    path.write_text(json.dumps({"a": "x" * 900_000}) + '\n{"b":1}\n{"torn')
    lines = Lines(path)
    assert [lines.parse(line) for line in lines] == [{"b": 1}]
    assert (lines.broken, lines.torn) == (1, True)


@given(st.lists(st.text(max_size=30), max_size=8), st.lists(st.integers(0, 300)), st.sampled_from(["jsonl", "zst"]))
def test_resuming_after_any_line_gives_the_rest_however_the_frames_fall(tmp_path, values, cuts, suffix):
    data = "".join(json.dumps({"v": value}) + "\n" for value in values).encode()
    edges = [0, *sorted(cuts), len(data) + 300]
    frames = [zstandard.compress(data[start:end]) for start, end in pairwise(edges)]
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(b"".join(frames) if suffix == "zst" else data)
    lines = Lines(path)
    for at, line in enumerate(lines):
        assert lines.parse(line) == {"v": values[at]}
        assert [jsonl.parse(rest)["v"] for rest in Lines(path, lines.position)] == values[at + 1 :]
    assert len(list(Lines(path))) == len(values)
