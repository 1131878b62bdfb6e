"""Faults of other memory tools that cross several of our parts."""

from tests.support.connect_tools import claude_chat, link, project
from tests.support.learn import Learner


def test_starting_beside_another_plugins_file_changes_no_byte_and_a_save_keeps_every_line(home):
    path = home.dsh / "memory" / "MEMORY.md"
    theirs = "---\nowner: other\n---\n# Core memory\n<!-- theirs:begin -->\n* Answer in French.\n§\nA loose line.  \n"
    home.write(path, theirs)
    host = home.serve()
    assert "Answer in French." in host.post("context", message="hello")["text"]
    assert path.read_text() == theirs
    host.tool("memory_user", content="Never push on Fridays.")
    assert path.read_text().startswith(theirs) and "Never push on Fridays." in path.read_text()


def test_a_second_provider_sees_neither_the_firsts_turns_nor_another_tools_transcript(home):
    learner, shop = Learner(home), project(home)
    claude_chat(home, shop, "From now on the quokka service is on port 7001.")
    learner.talk("From now on the quokka service is on port 7002.", cwd=str(shop), session="a", provider="local")
    asked, visit = "Which port is the quokka service on?", {"session": "b", "provider": "cloud"}

    def seen_by_cloud():
        note = home.context(asked, cwd=shop, **visit)
        learner.talk(asked, cwd=str(shop), **visit)
        learner.work()
        return note + "".join(request.prompt for request in learner.model.requests if request.provider != "local")

    def searched():
        return home.tool("memory_recall", cwd=shop, query="quokka", session="b", visit={"provider": "cloud"})

    before = seen_by_cloud() + searched()
    assert asked in before and "port 700" not in before
    # Linking is consent to searches, and to nothing in the background.
    link(home, "claude-sessions", shop)
    assert "port 700" not in seen_by_cloud()
    assert "port 7001" in searched()
