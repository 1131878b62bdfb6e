import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.home import Client
from webui.demo.history import write_history
from webui.store.entry import Kind, Layer, Scope, Trust


def test_the_demo_serves_every_panel_sees_no_real_memory_and_leaves_nothing(home, tmp_path, monkeypatch):
    home.write(home.user / ".claude/CLAUDE.md", "- A real preference about walruses.\n")
    home.write(home.dsh / "memory/MEMORY.md", "- A real rule about walruses.\n")
    (scratch := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.user / ".claude"))
    monkeypatch.setenv("DSH_MEMORY_PROJECT_DIR", str(home.user / "real"))
    before = sorted(home.user.rglob("*"))
    with subprocess.Popen(
        [sys.executable, "-m", "webui", "demo", "--no-open"], stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            url, _, _ = (address := demo.stdout.readline().strip()).partition("?")
            query = {name: value for name, (value,) in parse_qs(urlsplit(address).query).items()}
            with Client(url, query["token"]).http as http:
                pages = {
                    panel: http.get(panel, params=query).raise_for_status().text
                    for panel in ("", "logs", "notes", "reflections", "connect", "calendar", "search", "settings")
                }
        finally:
            demo.terminate()
    assert "Refunds" in pages[""]
    assert not any("walrus" in page or str(home.user) in page for page in pages.values())
    assert sorted(home.user.rglob("*")) == before and list(scratch.iterdir()) == []


@pytest.mark.parametrize("now", ["2027-03-03T07:31", "2027-03-03T16:00", "2028-01-01T02:00", "2027-03-28T07:29"])
def test_at_any_hour_the_history_has_a_today_no_future_and_some_of_everything(home, zone, now):
    zone("Europe/Berlin")
    home.clock.set(now)
    write_history(home.paths, home.clock.now())
    entries = list(home.store.readable(home.store.files()))
    assert max(entry.day for entry in entries if entry.file.layer is Layer.LOG) == home.store.today()
    shelves = [shelf.name for shelf in home.store.layout.shelves()]
    assert max(step.at for step in home.store.history.recent(shelves, limit=-1)) <= home.clock.now()
    assert {entry.marks.kind for entry in entries} == {None, *Kind}
    assert {entry.marks.trust for entry in entries} == set(Trust)
    assert {entry.file.scope for entry in entries} == {Scope.USER, Scope.PROJECT, Scope.TEAM}
    assert {entry.file.layer for entry in entries} == set(Layer) - {Layer.HANDOFF}
