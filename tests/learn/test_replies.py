"""What cheap models really return."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.learn import add, id_of
from webui.learn.likeness import keeps
from webui.learn.proposals import Reply
from webui.learn.replies import BadReply, read_json

SAID, NOTE = "We deploy through 8443, as ops asked, and never on Fridays.", "Deploys go through port 8443."
CHANGE = add(NOTE, "deploy through 8443")
ITEM = json.dumps(CHANGE)
GOOD = f'{{"changes": [{ITEM}]}}'


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{GOOD}\n```\nSee https://example.test for more.",
        f'With nothing to keep I would reply {{"changes": []}}, but here it\'s "a decision":\n{GOOD}',
        f'I could say {{"changes": [{ITEM}, {ITEM.replace("8443.", "1.")}]}}</think>\n\n{GOOD}',
        f"[THINK]{{}}[/THINK]{GOOD}",
        f"\ufeff{GOOD}",
        f'{{"result": {GOOD}}}',
        f"[{ITEM}]",
        f"Here they are:\n```json\n[\n{ITEM}\n]\n```",
        f'{{"changes": {ITEM}}}',
        f'{{"changes": [{ITEM[:-1]},}},],}}',
        f'{{"changes": [ // one decision\n{ITEM}, // done\n]}}',
        f'{{"changes": [{ITEM[:-1]}, "area": None}}]}}',
    ],
)
def test_a_reply_is_read_however_it_is_wrapped(reply):
    assert [change["text"] for change in read_json(reply, Reply).changes] == [NOTE]


@pytest.mark.parametrize("text", ['按钮叫"提交"，不叫"确定"。', 'Say "ship", not "go"', r"In C:\Users\tom\new"])
def test_a_text_that_the_model_did_not_escape_is_read_whole(text):
    reply = f'{{"changes": [{{"type": "add", "text": "{text}", "quote": "see http://a/b, ]"}}]}}'
    assert read_json(reply, Reply).changes == [{"type": "add", "text": text, "quote": "see http://a/b, ]"}]


@pytest.mark.parametrize("reply", ["[]", "```json\n[]\n```", '{"changes": null}'])
def test_other_ways_to_say_nothing(reply):
    assert read_json(reply, Reply).changes == []


@pytest.mark.parametrize("whole", [GOOD, f"[{ITEM}, {ITEM}]"])
def test_a_reply_that_breaks_off_is_never_completed(whole):
    for end in range(len(whole)):
        with pytest.raises(BadReply):
            read_json(whole[:end], Reply)


@given(st.text(), st.text('{}[]",:\\/ \nNone'))
def test_sound_json_is_never_mended_into_something_else(text, noise):
    change = add(text + noise, "said")
    assert read_json(json.dumps({"changes": [change]}, ensure_ascii=False), Reply).changes == [change]


@pytest.mark.parametrize(
    "fields",
    [
        dict.fromkeys(("id", "turn", "area", "keys", "scope", "stage", "kind", "done")),
        {"id": "null", "area": "N/A", "keys": "部署、端口", "stage": ""},
        {"type": "Decision", "scope": "Project", "turn": "turn 1"},
        {"type": "ADD", "turn": [1, 2], "kind": "fact", "keys": [{"en": "port"}]},
        {"type": None, "action": "add", "text": None, "content": NOTE},
        {"quote": "We deploy through 8443 ... never on Fridays"},
        {"quote": ["We deploy", "as ops asked"]},
        {"quote": "User: “we deploy through 8443”"},
    ],
)
def test_a_change_counts_in_a_models_own_spelling(learner, fields):
    learner.talk(SAID)
    learner.propose({**CHANGE, **fields})
    assert [(note.text, note.marks.area) for note in learner.notes()] == [(NOTE, "")]


def test_an_ellipsis_does_not_hide_an_invented_passage(learner):
    learner.talk(SAID)
    learner.propose(add("Reviews are skipped.", "We deploy … without review"))
    assert not learner.notes() and learner.status().last.rejected == 1


def test_an_id_may_come_with_its_brackets(home, learner):
    home.save("Deploys go through port 80.")
    learner.talk(SAID)
    learner.work(lambda asked: [{**CHANGE, "type": "update", "id": f"[{id_of(asked, 'port 80')} 2027-03-03]"}])
    assert learner.current() == [NOTE]


def test_a_reply_in_a_format_of_its_own_is_a_failure_and_the_turn_waits(learner):
    learner.talk(SAID)
    learner.work({"changes": [{"summary": NOTE}, NOTE]})
    assert learner.status().waiting == 1 and learner.status().error


@pytest.mark.parametrize(
    ("merged", "source"), [("删除别名。", "不删除别名。"), ("Never push and rebase.", "Never push and never rebase.")]
)
def test_a_merge_may_not_drop_a_negation(merged, source):
    assert keeps(source, source, strictly=False) and not keeps(merged, source, strictly=False)
