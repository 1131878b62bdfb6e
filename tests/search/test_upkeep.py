import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import psutil
import pytest

from tests.support.home import eventually


def index_files(home):
    return [path for path in (home.paths.data / "index").glob("*/*") if path.is_file()]


def test_edits_made_outside_are_followed(home):
    home.memory.start()
    path = home.shelf().notes.path
    path.parent.mkdir(parents=True)
    path.write_text("- The walrus sleeps.\n")
    eventually(lambda: home.search("walrus") == ["The walrus sleeps."])
    draft = path.with_name("draft.tmp")
    draft.write_text("- The walrus wakes.\n")
    draft.replace(path)
    eventually(lambda: home.search("walrus") == ["The walrus wakes."])
    shutil.rmtree(path.parent)
    eventually(lambda: home.search("walrus") == [])


def test_what_changed_while_nothing_ran_is_found_at_the_next_start(home):
    home.save("The walrus sleeps.")
    assert home.search("walrus")
    path = home.shelf().notes.path
    home.restart()
    path.write_text("- The otter swims.\n")
    assert home.search("walrus otter") == ["The otter swims."]


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("damage", ["removed", "meta.json", ".store", ".term", ".idx", ".fast"])
def test_a_damaged_index_is_built_again(home, damage, running):
    home.save("The walrus sleeps.")
    assert home.search("walrus")
    if not running:
        home.restart()
    if damage == "removed":
        shutil.rmtree(home.paths.data / "index")
    for path in index_files(home):
        if path.name.endswith(damage):
            size = path.stat().st_size
            path.unlink()
            path.write_bytes(b"\xff" * size)
    home.save("The walrus wakes.")
    assert sorted(home.search("walrus")) == ["The walrus sleeps.", "The walrus wakes."]


def test_an_unreadable_file_is_named_and_the_rest_is_searched(home):
    home.save("The walrus sleeps.")
    bad = home.shelf().log(date(2026, 5, 1))
    home.write(bad, b"\x00\x01\xff\xfe\x00" * 50)
    assert home.search("walrus") == ["The walrus sleeps."]
    assert [file for file, _ in home.memory.index.status().unreadable] == [bad]
    home.write(bad, "- The otter swims.\n")
    assert home.search("otter") == ["The otter swims."]
    assert home.memory.index.status().unreadable == ()


def test_secrets_and_withheld_entries_never_enter_the_index(home):
    home.write(
        home.shelf().notes,
        "- The walrus db password is zq7fake123x\n- Kumquat is held. <!-- id=aaaaaaaaaa trust=held -->\n",
    )
    assert home.search("walrus") == ["The walrus db password is [secret]"]
    assert home.search("zq7fake123x") == home.search("kumquat") == []
    assert home.memory.index.locate("aaaaaaaaaa") == [home.shelf().notes]


def test_a_rebuild_leaves_no_deleted_word_on_disk(home):
    def is_on_disk():
        return any(b"zanzibarq" in path.read_bytes() for path in index_files(home))

    home.write(home.shelf().notes, "- zanzibarq\n- The walrus sleeps.\n")
    assert home.search("zanzibarq") and is_on_disk()
    home.write(home.shelf().notes, "- The walrus sleeps.\n")
    home.memory.index.rebuild()
    assert home.search("walrus") and not is_on_disk()


def test_each_process_finds_at_once_what_another_wrote(home):
    servers = [home.serve() for _ in range(3)]

    def write_and_find(writer):
        for number in range(8):
            word = f"marker{writer}x{number}y"
            servers[writer].tool("memory_log", note=f"Saw {word} today.")
            assert word in servers[writer - 1].post("search", query=word)["hits"][0]["text"]

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(write_and_find, range(3)))
    assert home.memory.index.status().entries == 24


def test_a_write_during_a_rebuild_is_found_and_a_killed_rebuild_is_finished(home):
    shelf = home.shelf("/p/big")
    for day in range(150):
        home.write(shelf.log(date(2025, 1, 1) + timedelta(day)), "".join(f"- item {day} {n}\n" for n in range(100)))
    first = home.serve()
    first.tool("memory_note", content="The walrus sleeps.")
    assert first.post("search", query="walrus", scope="project")["hits"]
    first.process.kill()
    second = home.serve()
    eventually(lambda: "Index: 15,001 entries" in second.tool("memory_status"), 60)
    for day in (0, 75, 149):
        assert second.post("search", query=f"item {day} 99", cwd="/p/big")["hits"][0]["text"].endswith("99")
    eventually(lambda: psutil.Process(second.process.pid).children() == [])


def test_a_rebuild_outlives_the_process_that_finds_its_terms(home):
    for day in range(120):
        home.write(
            home.shelf().log(date(2025, 1, 1) + timedelta(day)), "".join(f"- 支付 w{day}x{n}\n" for n in range(100))
        )
    with ThreadPoolExecutor(1) as threads:
        rebuild = threads.submit(home.memory.index.rebuild)
        eventually(lambda: [c for c in psutil.Process().children() if "webui.search.analysis" in c.cmdline()])[0].kill()
        rebuild.result()
    assert [home.search(f"w{day}x7")[0] for day in (0, 60, 119)] == ["支付 w0x7", "支付 w60x7", "支付 w119x7"]
