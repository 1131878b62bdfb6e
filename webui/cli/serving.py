"""`dsh-memory serve`: the web app on a loopback port, alone or as the child of a DSH process."""

import gc
import json
import os
import secrets
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import click

from webui.cli.console import say
from webui.core.errors import Refusal
from webui.store.home import Home

if TYPE_CHECKING:
    from webui.tools.memory import Memory

_LAST_SECONDS = 2

port_option = click.option("--port", default=0, type=click.IntRange(0, 65535), help="0 lets the system choose.")
open_option = click.option("--no-open", is_flag=True, help="Do not open a browser.")


@click.command()
@port_option
@open_option
@click.option("--child", is_flag=True, hidden=True)
def serve(port: int, no_open: bool, child: bool) -> None:
    """Run the panels and the API without DSH."""
    from webui.host.model import BridgeModel
    from webui.tools.memory import Memory

    model = None
    if child:
        bridge = json.loads(sys.stdin.buffer.readline() or sys.exit())
        model = BridgeModel(bridge["url"], bridge["token"])
    run(Memory(Home.find(), model=model), port, browse=not no_open, child=child)


def run(memory: "Memory", port: int, *, browse: bool, child: bool = False, query: str = "") -> None:
    """Serves until interrupted. `query` is added to the printed address."""
    import uvicorn

    from webui.app import create_app

    token = secrets.token_urlsafe(32)
    config = uvicorn.Config(
        create_app(memory, token),
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    with closing(memory), _listen(port) as listener, suppress(KeyboardInterrupt):
        config.load()
        # Otherwise each full collection, as during a rebuild, walks every imported module.
        gc.freeze()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/memory/?token={token}{query and '&' + query}"
        click.echo(address)
        if child:
            pipe = _take_standard_input()
            _in_background(lambda: _end_with_parent(pipe, lambda: setattr(server, "should_exit", True)))
        memory.start()
        if browse:
            _in_background(lambda: click.launch(address))
        server.run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=256)
    except OSError as error:
        if not port:
            raise Refusal("server.no_port", cause=error.strerror) from error
        say("server.port_taken", port=port, err=True)
        return _listen(0)
    # Accepted sockets inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _take_standard_input() -> int:
    """On Windows, loading an extension module hangs while a thread waits on the standard input's own handle."""
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return pipe


def _end_with_parent(pipe: int, stop: Callable[[], None]) -> None:
    """Standard input closes when DSH ends, however it ends."""
    while os.read(pipe, 4096):
        pass
    stop()
    time.sleep(_LAST_SECONDS)
    os._exit(0)


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


COMMANDS = [serve]
