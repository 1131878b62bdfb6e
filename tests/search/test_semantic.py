"""With a real English model of 23 MB, downloaded once from the hub into pytest's cache."""

import shutil
import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.support.home import eventually
from webui.search import models
from webui.search.query import EmbeddingState, Query

MODEL = "Xenova/all-MiniLM-L6-v2"
NEEDED = "Physicians dictate their findings aloud."
PARAPHRASE = "clinicians speak conclusions verbally"
OTHERS = ["The invoice total is rounded down.", "Icons are drawn at 24 px.", "Backups run every night."]


@pytest.fixture(scope="session")
def folder(pytestconfig):
    return models.fetch(MODEL, pytestconfig.cache.mkdir("models"), lambda *_: None).tokenizer.parent


def switch_on(home, model, state=EmbeddingState.READY):
    home.memory.start()
    home.configure(semanticEnabled=True, semanticModel=str(model))
    return reached(home, state)


def reached(home, state, entries=0):
    def is_there():
        status = home.memory.index.status().embeddings
        return status if status.state is state and status.done >= entries else None

    return eventually(is_there, 120)


def encoders():
    return [child for child in psutil.Process().children() if any("encoder.py" in part for part in child.cmdline())]


def cached(home):
    with closing(sqlite3.connect(home.paths.data / "vectors.db")) as database:
        return database.execute("SELECT rowid, meaning FROM vectors").fetchall()


def test_switching_on_downloads_the_model_with_progress_and_finds_a_paraphrase(home):
    for text in (NEEDED, *OTHERS):
        home.save(text)
    assert home.search(PARAPHRASE) == []
    assert not (home.paths.data / "models").exists()
    seen = []
    home.store.changes.subscribe(lambda change: seen.append(home.memory.index._semantic.status().state))
    switch_on(home, MODEL)
    reached(home, EmbeddingState.READY, 4)
    assert EmbeddingState.DOWNLOADING in seen
    assert home.search(PARAPHRASE)[0] == NEEDED
    home.configure(semanticEnabled=False)
    reached(home, EmbeddingState.OFF)
    assert home.search(PARAPHRASE) == encoders() == []


def test_a_download_reports_its_bytes_and_happens_once(tmp_path):
    reports = []
    model = models.fetch(MODEL, tmp_path, lambda done, total: reports.append((done, total)))
    assert reports[-1] == (model.graph.stat().st_size,) * 2
    assert models.fetch(MODEL, tmp_path, lambda *_: pytest.fail("downloaded again")) == model


def test_new_entries_get_vectors_that_outlive_a_restart_and_go_with_an_erasure(home, folder):
    switch_on(home, folder)
    home.write(home.shelf().notes, "".join(f"- {text}\n" for text in (NEEDED, *OTHERS)))
    reached(home, EmbeddingState.READY, 4)
    before = cached(home)
    home.restart()
    assert encoders() == []
    home.memory.start()
    reached(home, EmbeddingState.READY, 4)
    assert cached(home) == before
    assert home.search(PARAPHRASE)[0] == NEEDED
    assert home.search(PARAPHRASE, cwd="/p/blog", scope="project") == []
    home.write(home.shelf().notes, "".join(f"- {text}\n" for text in OTHERS))
    home.memory.index.rebuild()
    assert len(cached(home)) == 3
    assert NEEDED not in home.search(PARAPHRASE)


def test_the_gate_opens_for_meaning_and_stays_shut_for_small_talk(home, folder):
    for text in (NEEDED, *OTHERS):
        home.save(text)
    switch_on(home, folder)
    reached(home, EmbeddingState.READY, 4)

    def recalled(message):
        return [hit.entry.text for hit in home.memory.index.recall(Query(message, home.store.today()))]

    eventually(lambda: NEEDED in recalled("Do clinicians record their notes by voice dictation?"))
    assert recalled("Looks fine, please proceed.") == []


def test_a_frozen_or_dead_encoder_leaves_search_by_words(home, folder):
    home.save(NEEDED)
    switch_on(home, folder)
    reached(home, EmbeddingState.READY, 1)
    (encoder,) = encoders()
    encoder.suspend()
    assert home.memory.index.recall(Query("who dictates findings?", home.store.today()))
    encoder.kill()
    home.save(OTHERS[0])
    assert "does not run" in reached(home, EmbeddingState.FAILED).message("en")
    assert home.search("findings") == [NEEDED]


def test_a_folder_without_a_model_or_with_a_broken_one_is_named(home, folder, tmp_path):
    home.save(NEEDED)
    assert "needs tokenizer.json" in switch_on(home, tmp_path, EmbeddingState.FAILED).message("en")
    broken = shutil.copytree(folder, tmp_path / "坏 model")
    (broken / "onnx" / "model_quantized.onnx").write_bytes(b"not a graph")
    home.configure(semanticModel=str(broken))
    eventually(lambda: f"{broken} does not run" in home.memory.index.status().embeddings.message("en"), 60)
    assert home.search("findings") == [NEEDED]


def test_a_name_that_is_no_model_on_the_hub_is_refused_with_the_cause(home):
    assert "could not be downloaded" in switch_on(home, "not a/model/name", EmbeddingState.FAILED).message("en")
