from datetime import date
from pathlib import Path

import pytest

from webui.store.entry import Kind, Layer, MemoryFile, Scope, Trust
from webui.store.parser import parse

NOTES = MemoryFile(Path("/m/MEMORY.md"), "shop", Scope.PROJECT, Layer.NOTES)
LOG = MemoryFile(Path("/m/2027-01-04.md"), "shop", Scope.PROJECT, Layer.LOG, date(2027, 1, 4))
ANCHOR = "<!-- memory:mem_" + "a" * 32 + " -->"


def texts(text, file=NOTES):
    return [entry.text for entry in parse(text, file).entries]


def test_an_entry_takes_its_day_and_topic_from_the_headings():
    text = "# Notes\n\n## 2026-08-18\n- one\n  - nested\n### Deploy\nprose\n\nmore prose\n## 2026年8月20日\n- two"
    assert [(entry.text, entry.day.day, entry.topic) for entry in parse(text, NOTES).entries] == [
        ("one\n- nested", 18, ""),
        ("prose\n\nmore prose", 18, "Deploy"),
        ("two", 20, ""),
    ]


def test_a_date_below_a_credentials_heading_stays_hidden():
    text = "## 凭据\n### 2026-08-01\n- hunter2\n## 2026-08-02\n- Use pnpm."
    assert [entry.hidden for entry in parse(text, NOTES).entries] == [True, False]


def test_the_markers_of_a_git_conflict_are_no_part_of_an_entry():
    text = "- one\n<<<<<<< HEAD\n- ours\n||||||| base\n=======\n- theirs\n>>>>>>> origin/main\n"
    assert texts(text) == ["one", "ours", "theirs"]


def test_the_comment_and_the_quote_are_not_part_of_the_text():
    text = "- Port 8443. <!-- id=k3f9a2x7qd kind=environment trust=candidate keys=部署,端口 mood=fine -->"
    text += "\n  > use 8443\ntyped"
    entry, typed = parse(text, NOTES).entries
    assert (entry.id, entry.text, entry.quote, typed.text) == ("k3f9a2x7qd", "Port 8443.", "use 8443", "typed")
    assert (entry.marks.kind, entry.marks.keys, entry.marks.other) == (
        Kind.ENVIRONMENT,
        ("部署", "端口"),
        (("mood", "fine"),),
    )


def test_a_log_of_the_javascript_plugin():
    text = "- 09:42 fixed\nraw line\n\n## 退款（14:30）\n- dedupe\n"
    text += "- 16:10 [kind:rule] list:\n1. migrate\n2. warm\n- 1:25\xa0[自动沉淀] late"
    assert [(entry.time, entry.topic, entry.text, entry.marks.auto) for entry in parse(text, LOG).entries] == [
        ("09:42", "", "fixed\nraw line", False),
        ("14:30", "退款", "dedupe", True),
        ("16:10", "", "list:\n1. migrate\n2. warm", False),
        ("01:25", "", "late", True),
    ]


@pytest.mark.parametrize("opening", ["```sh\nmake", "<!-- todo", "~~~"])
def test_an_unclosed_fence_or_comment_swallows_nothing(opening):
    found = texts(f"{opening}\n\n- one\n\n## 2027-01-04\n- two <!-- id=k3f9a2x7qd -->\n\n```\ncode\n```")
    assert found[-3:] == ["one", "two", "```\ncode\n```"]


def test_a_closed_fence_is_one_entry_whatever_it_holds():
    assert texts("```sh\n# not a heading\n- not an item\n```\n- one") == [
        "```sh\n# not a heading\n- not an item\n```",
        "one",
    ]


@pytest.mark.parametrize("heading", ["测试环境凭据", "API Key", "GitHub PAT", "Secrets", "tokens"])
def test_a_credentials_heading_hides_its_whole_section(heading):
    entries = parse(f"## {heading}\n- a\n### staging\n- b\n## Style\n- c", NOTES).entries
    assert [entry.hidden for entry in entries] == [True, True, False]


def test_a_status_line_retires_its_record_and_no_other():
    text = (
        f"- old\n{ANCHOR}\n- a\n- b\n<!-- dsh-status: superseded by=mem_1 -->\n- c\n- d\n<!-- dsh-status: retracted -->"
    )
    assert [(entry.text, entry.marks.trust) for entry in parse(text, NOTES).entries] == [
        ("old", Trust.UNMARKED),
        ("a", Trust.SUPERSEDED),
        ("b", Trust.SUPERSEDED),
        ("c", Trust.UNMARKED),
        ("d", Trust.DISPUTED),
    ]


def test_of_two_copies_of_an_id_the_retired_one_wins():
    text = "- npm <!-- id=k3f9a2x7qd trust=verified -->\n- npm <!-- id=k3f9a2x7qd trust=superseded -->"
    first, second = parse(text, NOTES).entries
    assert first.marks.trust is second.marks.trust is Trust.SUPERSEDED
    assert first.id != second.id == "k3f9a2x7qd"


def test_another_plugins_index_line_is_a_pointer_and_not_a_rule():
    entries = parse(
        "- [Use uv](memories/20260101-use-uv.md) — always\n- [Docs](https://example.com/a.md)", NOTES
    ).entries
    assert [entry.pointer for entry in entries] == [True, False]


def test_a_typed_line_keeps_its_id_when_others_come_and_go():
    assert parse("- a\n- b", NOTES).entries[1].id == parse("## 2027-01-04\n* b\n- c", NOTES).entries[0].id
    assert len({entry.id for entry in parse("- a\n- a\n- a", NOTES).entries}) == 3
