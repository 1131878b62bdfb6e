"""Smart search."""

import pytest

from tests.support.connect_sessions import SessionFile
from tests.support.home import eventually
from tests.support.overview_model import id_of
from webui.core.errors import Refusal
from webui.recall.searching import Search
from webui.store.caller import Visit


@pytest.fixture
def answer(home):
    def ask(question):
        memory = home.memory
        caller = memory.caller(Visit(cwd="/p/shop"))
        return memory.learning.insight.answer(memory.searcher, caller, Search(question), "en")

    return ask


def claim(text, entry_id, quote):
    return {"text": text, "citations": [{"id": entry_id, "quote": quote}]}


def test_a_reworded_question_finds_the_answer_and_asking_again_is_free(home, model, answer):
    note = home.save("Deploys go through port 8443.")
    model.replies["wordings"] = {"queries": ["deploy port"]}
    model.replies["answer"] = lambda request: {"claims": [claim("On 8443.", id_of(request, "8443"), "port 8443")]}
    found = answer("Which doorway?")
    assert [(each.text, each.sources) for each in found.claims] == [("On 8443.", [1])]
    assert [entry.id for entry in found.sources] == [note]
    assert answer("Which doorway?") == found and len(model.requests) == 2
    home.save("The deploy port for staging is 9443.")
    answer("Which doorway?")
    assert len(model.of("answer")) == 2


def test_a_claim_with_an_invented_id_or_quote_is_dropped(home, model, answer):
    note, unrelated = home.save("Deploys go through port 8443."), home.save("Lunch is at noon.")
    bad = [
        claim("Id.", "zzzzzzzzzz", "port 8443"),
        claim("Quote.", note, "port 22"),
        claim("Unseen.", unrelated, "Lunch"),
    ]
    model.replies["answer"] = {"claims": [*bad, "junk", {"text": "Bare."}, claim("Good.", note, "through port 8443")]}
    assert [each.text for each in answer("deploy port").claims] == ["Good."]
    model.replies["answer"] = {"claims": bad}
    with pytest.raises(Refusal, match="cited nothing"):
        answer("which port for a deploy")


def test_it_says_when_memory_has_no_answer(home, model, answer):
    home.save("Deploys go through port 8443.")
    assert answer("zebra stripes").message("en") == "Memory has no answer to this."
    assert model.of("answer") == []
    assert answer("who approves deploys").state == "no_answer" and len(model.of("answer")) == 1


def test_an_unreadable_rewording_still_answers_and_the_outside_label_carries(model, log, answer):
    line = log("Shipping", "The carrier changes its labels in March.", exposed=True)
    model.replies.update(wordings="Sorry.", answer={"claims": [claim("In March.", line.id, "labels in March")]})
    assert answer("when do carrier labels change").outside


def test_no_secret_and_no_transcript_reaches_the_model(home, model, answer):
    SessionFile(home.dsh, "session-1", "/p/shop").turn("The deploy mascot is a walrus.", "Noted.")
    home.save("Deploys go through port 8443.")
    home.memory.connect.start()
    eventually(lambda: any("walrus" in hit for hit in home.search("deploy mascot")))
    answer("deploy mascot, my password is Fake-123-abc")
    assert "8443" in model.of("answer")[0].prompt
    assert not any("walrus" in request.prompt or "Fake-123" in request.prompt for _, request in model.requests)


def test_with_no_model_or_a_bad_question_it_says_why(answer):
    assert "needs a model" in answer("deploy port").message("en")
    with pytest.raises(Refusal, match="Type a question"):
        answer("  ")
    with pytest.raises(Refusal, match=r"2,?000"):
        answer("why " * 600)
