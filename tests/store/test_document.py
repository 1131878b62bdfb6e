from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from webui.core.errors import Refusal
from webui.store import gate
from webui.store.document import Document
from webui.store.entry import Draft, Layer, Marks, MemoryFile, Scope, Trust
from webui.store.parser import parse
from webui.store.reparsing import parse_changed

DAY = date(2027, 1, 4)
NOTES = MemoryFile(Path("/m/MEMORY.md"), "shop", Scope.PROJECT, Layer.NOTES)
LOG = MemoryFile(Path("/m/2027-01-04.md"), "shop", Scope.PROJECT, Layer.LOG, DAY)
LEDGER = MemoryFile(Path("/m/PROGRESS.md"), "shop", Scope.PROJECT, Layer.PROGRESS)
CALENDAR = MemoryFile(Path("/m/CALENDAR.md"), "user", Scope.USER, Layer.CALENDAR)
ANCHOR = "<!-- memory:mem_" + "a" * 32 + " -->"
PIECES = [
    *(
        "\n",
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "  ",
        "\t",
        "\u3000",
        "- ",
        "* ",
        "1. ",
        "# ",
        "## ",
        "> ",
        "\\",
        "---",
        "===",
    ),
    *("```", "```sh", "~~~", "<!--", "-->", "<\\!--", "<!-- id=k3f9a2x7qd trust=verified -->", ANCHOR, "\u2028"),
    *(
        "<!-- dsh-status: superseded -->",
        "09:30 ",
        "[kind:rule] ",
        "2026-08-18",
        "（14:30）",
        "a",
        "word",
        "中文",
        "token",
    ),
]
markdown = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
short = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
files = st.sampled_from([NOTES, LOG])


def opened(text, file=NOTES):
    return Document(file, text, parse(text, file))


@settings(max_examples=1000)
@given(files, markdown, markdown, markdown, st.sampled_from(["", "Deploy", "token refresh", "<!-- x", "a #"]))
def test_whatever_is_saved_reads_back_and_leaves_the_rest_alone(file, existing, text, quote, topic):
    assume(text.strip() and not gate.junk_in(text))
    document = opened(existing, file)
    if len(text) % 2:
        document.add([Draft("An earlier note.", day=DAY, time="09:00")])
    before = document.entries
    draft = Draft(text, Marks(trust=Trust.CANDIDATE, keys=(quote,)), quote, DAY, "10:00" if file is LOG else "", topic)
    [added] = document.add([draft])
    *others, last = parse(document.text, file).entries
    stored = gate.admit(draft)
    assert document.text.startswith(existing)
    assert document.parsed.blocks == parse(document.text, file).blocks or ANCHOR in existing or "status" in existing
    assert (last, last.text, last.quote, last.marks, last.day) == (added, stored.text, stored.quote, stored.marks, DAY)
    assert not last.hidden or "token" in text
    assert [(entry.id, entry.text, entry.marks) for entry in others] == [(e.id, e.text, e.marks) for e in before]


@settings(max_examples=1000)
@given(files, markdown, st.data())
def test_a_change_to_one_entry_changes_no_other(file, existing, data):
    document = opened(existing, file)
    assume(before := document.entries)
    target = data.draw(st.sampled_from(before))
    pinned = replace(Draft.of(target), marks=replace(target.marks, pinned=True))
    draft = data.draw(st.sampled_from([None, pinned, replace(pinned, text="new\n\nwords")]))
    with suppress(Refusal):
        document.change({target.id: draft})
        wanted = [draft.text if entry is target else entry.text for entry in before if draft or entry is not target]
        assert [entry.text for entry in document.entries] == wanted
        return
    assert document.text == existing


@settings(max_examples=1500)
@given(st.sampled_from([NOTES, LOG, CALENDAR]), st.lists(short, min_size=2, max_size=4), short, st.data())
def test_reading_only_the_changed_days_gives_what_a_whole_reading_does(file, days, typed, data):
    before = "".join(f"{text}\n\n## 2026-08-1{at}\n- item {at}\n" for at, text in enumerate(days)) + days[0]
    start = data.draw(st.integers(0, len(before)))
    after = before[:start] + typed + before[start + data.draw(st.integers(0, 30)) :]
    quick, whole = parse_changed(parse(before, file), after, file), parse(after, file)
    assert [(b.entry, b.entry.line, b.span, b.comment) for b in quick.blocks] == [
        (b.entry, b.entry.line, b.span, b.comment) for b in whole.blocks
    ]
    assert (quick.lines, quick.endings, quick.entangled) == (whole.lines, whole.endings, whole.entangled)
    assert vars(quick.tail) == vars(whole.tail)


def test_pinning_a_typed_line_adds_only_a_comment():
    document = opened("1. one\r\n2. two")
    entry = document.entries[0]
    document.change({entry.id: replace(Draft.of(entry), marks=Marks(pinned=True))})
    assert document.text == f"1. one <!-- id={entry.id} pinned=yes -->\r\n2. two"


def test_removing_the_item_between_two_paragraphs_keeps_them_apart():
    document = opened("first\n- item\n\nsecond\n")
    document.remove([document.entries[1].id])
    assert [entry.text for entry in document.entries] == ["first", "second"]


def test_removing_a_record_leaves_no_anchor_or_status_behind():
    document = opened(f"- kept\n{ANCHOR}\n- gone\n<!-- dsh-status: superseded -->\n")
    document.remove([document.entries[1].id])
    assert document.text == "- kept\n"


def test_a_note_is_never_added_under_a_credentials_heading():
    document = opened("## 2027-01-04\n### Passwords\n- hunter2")
    assert not document.add([Draft("Use pnpm.", day=DAY)])[0].hidden
    assert document.entries[0].hidden


def test_a_ledger_entry_goes_into_its_own_section():
    document = opened("## Doing\n- a\n\n## Next\n", LEDGER)
    document.add([Draft("b", topic="Doing"), Draft("c", topic="Next"), Draft("d", topic="Completed")])
    assert [(entry.topic, entry.text) for entry in document.entries] == [
        ("Doing", "a"),
        ("Doing", "b"),
        ("Next", "c"),
        ("Completed", "d"),
    ]


def test_the_file_editor_judges_only_the_lines_that_changed():
    document = opened("- old password: hunter2\r\n- " + "锟斤拷" * 20 + "\r\n")
    document.set_text(document.text + "- new password: Fake-123\n")
    assert document.text.startswith("- old password: hunter2\r\n- 锟斤拷")
    assert document.text.endswith("\r\n- new password: [secret]\r\n")
