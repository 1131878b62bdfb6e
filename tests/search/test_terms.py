import hashlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webui.search import documents, glossary, wordlists
from webui.search.terms import run_terms, terms, tokens, words_and_script
from webui.store.entry import Marks


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("payOrder", "pay_order"),
        ("PAY_ORDER", "pay-order"),
        ("deploying", "Deployed"),
        ("wrote", "writes"),
        ("ｐｎｐｍ", "pnpm"),
        ("café", "cafe"),
        ("v1.2.3", "1.2.3"),
        ("the user's", "user"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_an_identifier_is_found_whole_and_in_parts():
    assert terms("HTTPServer.maxPoolSize") == ["httpserver", "http", "server", "maxpools", "max", "pool", "size"]


def test_languages_named_by_symbols_stay_apart():
    assert len({*terms("C++"), *terms("C#"), *terms("C")}) == 3


@given(st.text() | st.text("支付网关的 ，。ＡＢ①aB_.-1'"))
def test_the_index_and_a_question_split_any_text_alike(text):
    words, script = words_and_script(text)
    assert words == [word for _, word in tokens(text) if word]
    assert sorted(run_terms(script)) == sorted(term for run, _ in tokens(text) for term in run_terms(run))
    assert all(term.split() == [term] and term[0] not in "=~" for term in terms(text))


def test_a_change_to_the_indexed_words_comes_with_a_new_index_version():
    listed = [sorted(wordlists.STOP_WORDS), wordlists.STOP_CHARACTERS, sorted(wordlists.BASE_FORMS.items())]
    listed.append(Marks.__slots__)
    source = Path(glossary.SOURCE).read_text(encoding="utf-8").partition("\n\n")[2]
    assert (documents.VERSION, hashlib.sha256(f"{listed}{source}".encode()).hexdigest()[:8]) == (7, "9a1b9b92")
