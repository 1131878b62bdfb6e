"""`dsh-memory demo`: every panel on an invented history, in a temporary folder."""

import os
import signal
import tempfile
from pathlib import Path
from urllib.parse import urlencode

import click

from webui.cli.serving import open_option, port_option, run
from webui.core.catalogue import translate
from webui.core.clock import Clock
from webui.core.settings import Settings
from webui.store.home import Home

# Each of these would lead out of the scratch home, to real memory.
_WAYS_OUT = ("DSH_MEMORY_", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "CODEBUDDY_CONFIG_DIR", "GEMINI_CLI_HOME")


@click.command()
@port_option
@open_option
def demo(port: int, no_open: bool) -> None:
    """Try the panels on invented memory. Needs no DSH and no key, and leaves nothing behind."""
    from webui.demo import script
    from webui.demo.history import hold_session, write_history
    from webui.tools.memory import Memory

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    language = Settings().language()
    with tempfile.TemporaryDirectory(prefix="dsh-memory-demo-", ignore_cleanup_errors=True) as folder:
        user = Path(folder).resolve()
        home = Home.at(user / ".dsh", user)
        for name in [name for name in os.environ if name.startswith(_WAYS_OUT)]:
            del os.environ[name]
        os.environ["DSH_HOME"] = str(home.dsh)
        write_history(home, Clock().now())
        click.echo(translate(language, "overview.demo_started", folder=user), err=True)
        first = next(project for project in script.projects() if project.language == language)
        memory = Memory(home)
        run(memory, port, browse=not no_open, query=urlencode(hold_session(memory, first)))


COMMANDS: list[click.Command] = [demo]
