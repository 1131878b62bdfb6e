"""Starts the memory process as the bridge would, to see that it works."""

import json
import os
import site
import subprocess
import threading
import time
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import parse_qs, urlsplit

from webui.core.errors import Refusal

_ARGUMENTS = ("-P", "-m", "webui", "serve", "--port", "0", "--no-open", "--child")
# No connection can be made to port 0.
_NO_MODEL = {"url": "http://127.0.0.1:0", "token": ""}
_SECONDS = 90


def start_child(python: str, empty: Path) -> float:
    """The seconds until it answered. Its home is the `empty` folder, so it sees no memory and has no job to run."""
    import httpx

    places = dict.fromkeys(("HOME", "USERPROFILE", "DSH_HOME"), str(empty))
    # The user's own site-packages is found through their home.
    environment = {**os.environ, **places, "PYTHONUSERBASE": site.getuserbase(), "PYTHONIOENCODING": "utf-8"}
    started = time.monotonic()
    with TemporaryFile() as errors:
        try:
            child = subprocess.Popen(
                [python, *_ARGUMENTS], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            )
        except OSError as error:
            raise Refusal("host.child_failed", python=python, cause=error.strerror) from error
        assert child.stdin and child.stdout
        deadline = threading.Timer(_SECONDS, child.kill)
        deadline.start()
        try:
            with child:
                os.write(child.stdin.fileno(), json.dumps(_NO_MODEL).encode() + b"\n")
                address = urlsplit(child.stdout.readline().decode().strip())
                httpx.post(
                    f"http://{address.netloc}/memory/api/manifest",
                    headers={"Authorization": f"Bearer {parse_qs(address.query)['token'][0]}"},
                    json={},
                    timeout=_SECONDS,
                    trust_env=False,
                ).raise_for_status()
                return time.monotonic() - started
        except (OSError, KeyError, ValueError, httpx.HTTPError) as error:
            errors.seek(0)
            last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Refusal("host.child_failed", python=python, cause=last_words or error) from error
        finally:
            deadline.cancel()
