import json

import pytest

from tests.support.home import Refused
from webui.core.errors import Refusal


def test_a_change_to_the_file_applies_without_a_restart(home):
    home.save("Port 8443.")
    assert home.context()
    home.write(home.store.settings.path, json.dumps({"injectEnabled": False}).encode("utf-16"))
    assert not home.context()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n  "locale": "zh",\n  oops\n}', "line 3"),
        ('{"injectBudgetChars": "lots"}', "injectBudgetChars"),
        ('{"memoryRoot": "relative/folder"}', "memoryRoot"),
        ("[]", "one JSON object"),
    ],
)
def test_a_broken_file_is_named_and_never_overwritten(home, text, cause):
    home.write(path := home.store.settings.path, text)
    with pytest.raises(Refused, match=cause):
        home.save("Port 8443.")
    with pytest.raises(Refusal, match=cause):
        home.configure(awayMinutes=5)
    assert path.read_text() == text
    assert home.post("manifest")["tools"]


def test_unknown_keys_are_kept_and_zero_means_the_default(home):
    home.write(path := home.store.settings.path, '{"skin": {"a": 1}, "awayMinutes": 0, "dayBoundaryMinutes": 0}')
    home.configure(locale="zh")
    settings = home.store.settings.current()
    assert (settings.away_minutes, settings.day_boundary_minutes) == (60, 0)
    assert json.loads(path.read_text()) == {"skin": {"a": 1}, "awayMinutes": 0, "dayBoundaryMinutes": 0, "locale": "zh"}


@pytest.mark.parametrize(("time", "day"), [("07:29", "2027-03-02"), ("07:45", "2027-03-03"), ("23:59", "2027-03-03")])
def test_the_log_day_turns_at_the_boundary_in_local_time(home, zone, time, day):
    zone("Asia/Shanghai")
    home.clock.set(f"2027-03-03T{time}+08:00")
    home.save("Shipped.", "memory_log")
    assert (home.shelf().folder / f"{day}.md").read_text().startswith(f"- {time} Shipped.")


def test_a_row_of_nines_means_never(home):
    home.configure(awayMinutes=10**15)
    assert home.store.settings.current().away_minutes == 10 * 365 * 24 * 60
