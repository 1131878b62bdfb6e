"""Real DSH in a scratch home, with a scripted model on loopback.

with Dsh(tmp_path) as dsh:
    dsh.model.say(Call("memory_note", content="Deploys go through port 8443."), "Saved.")
    with dsh.sdk(dsh.project("shop")) as harness:
        harness.run("remember that we deploy through port 8443")
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from deepseek_harness import DeepSeekHarness
from deepseek_harness_runtime import bundled_runtime_path
from playwright.sync_api import FrameLocator, Page

from tests.support.model import ScriptedModel

PATIENCE = 90
# Only the order of events is under test, so on a busy machine a late answer must not count as none.
PATIENT_BRIDGE = {"messageMs": 60_000, "firstMessageMs": 60_000, "startMs": 25_000, "frozenMs": 60_000}
_INHERITED = re.compile("TZ|TMPDIR|TEMP|TMP|SYSTEMROOT|LD_LIBRARY_PATH")


def wait_for(probe: Callable, what: str):
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return found


def running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Dsh:
    """`command` is the `dsh-memory` under test, and `bridge` overrides the bridge's deadlines."""

    def __init__(self, root: Path, command: tuple[str, ...] = (sys.executable, "-m", "webui"), bridge=PATIENT_BRIDGE):
        self.root = root
        self.user = root / "home"
        self.home = self.user / ".dsh"
        self.command = command
        self.model = ScriptedModel()
        self.bridge = bridge
        self.environment = {
            **{name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)},
            # The user's own `dsh` stays out of reach.
            "PATH": os.defpath,
            "HOME": str(self.user),
            "USERPROFILE": str(self.user),
            "DSH_HOME": str(self.home),
            "LC_ALL": "C.UTF-8",
            "DSH_TELEMETRY_DISABLED": "1",
            "DSH_TELEMETRY_MODE": "DISABLED",
            "DEEPSEEK_API_KEY": "scripted-key",
            "DEEPSEEK_BASE_URL": self.model.url,
        }
        self._stack = ExitStack()
        self.home.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        self._stack.enter_context(self.model)
        return self

    def __exit__(self, *_):
        self._stack.close()

    def project(self, name: str) -> Path:
        (self.root / name / ".git").mkdir(parents=True, exist_ok=True)
        return self.root / name

    def settings(self, **values) -> None:
        (self.home / "dsh-auto-memory.json").write_text(json.dumps(values))

    def cli(self, *arguments: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run(*self.command, *arguments, check=check)

    def tool(self, name: str, cwd: Path, **arguments) -> str:
        return self.cli("tool", name, json.dumps(arguments), "--cwd", cwd).stdout

    def run(self, *command: str | Path, cwd: Path | None = None, check: bool = True):
        done = subprocess.run(
            command,
            cwd=cwd or self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=5 * PATIENCE,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def rows(self, profile: str) -> str:
        """The composed profile, which DSH creates on first mention."""
        return self.run(bundled_runtime_path(), "--profile", profile, "--dump-config").stdout

    def add_plugin(self, profile: str, name: str, source: str, row: str | None = None) -> None:
        """Leaves what `dsh plugin add` would."""
        folder = self.home / "profiles" / profile
        package = folder / "node_modules" / name
        package.mkdir(parents=True)
        about = {"name": name, "version": "1.0.0", "type": "module", "dsh": {"bundle": {"patch": "./patch.yml"}}}
        (package / "package.json").write_text(json.dumps(about))
        (package / "patch.yml").write_text(json.dumps([{"insert": [{"id": row or name, "name": name}]}]))
        (package / "index.js").write_text(source)
        manifest = json.loads((folder / "package.json").read_bytes())
        manifest["dependencies"][name] = "1.0.0"
        manifest["dsh"]["profile"]["bundles"].append(name)
        (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")

    def pretend(self, version: str) -> None:
        """Puts a `dsh` of another version on the PATH. It has no rows, and prints its arguments when started."""
        program = self.root / "bin" / "dsh"
        program.parent.mkdir()
        program.write_text(
            f'#!/bin/sh\ncase "$*" in --version) echo {version};; *--dump-config) echo [];; *) echo "$*";; esac\n'
        )
        program.chmod(0o755)
        self.environment["PATH"] = str(program.parent)

    def headless(self, cwd: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
        self._install("headless")
        return self.run(bundled_runtime_path(), "--profile", "headless", "--patch", self._patch(), *arguments, cwd=cwd)

    @contextmanager
    def sdk(self, cwd: Path, *, rows: tuple[dict, ...] = (), install: bool = True, **options) -> Iterator["Harness"]:
        """`rows` are further patch rows, and `options` go to `DeepSeekHarness`."""
        if install:
            self._install("sdk")
        # The SDK lays `env` over this process's own, so the rest is blanked.
        environment = {**dict.fromkeys(os.environ, ""), **self.environment}
        with Harness(
            cwd=str(cwd),
            dsh_home=str(self.home),
            env=environment,
            patches=(str(self._patch(*rows)),),
            initialize_timeout_seconds=PATIENCE,
            shutdown_timeout_seconds=10,
            **{"model": "deepseek-flash", **options},
        ) as harness:
            yield harness

    @contextmanager
    def starting(self, profile: str) -> Iterator[psutil.Process]:
        """DSH's bare process, without waiting for it."""
        self._install(profile)
        command = [bundled_runtime_path(), "--profile", profile]
        with subprocess.Popen(command, cwd=self.root, env=self.environment, stdin=subprocess.PIPE) as process:
            try:
                yield psutil.Process(process.pid)
            finally:
                process.kill()

    @contextmanager
    def web(self) -> Iterator["Web"]:
        """DSH Web as `dsh-memory web` starts it."""
        log = self.root / "web.log"
        command = [*self.command, "web", "--patch", self._patch(), "--no-open", "--port", "0"]
        with log.open("w") as out:
            process = subprocess.Popen(
                command, cwd=self.user, env=self.environment, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )

        def address():
            assert process.poll() is None, log.read_text("utf-8")
            return re.search(r"dsh web: (http\S+)\s", log.read_text("utf-8"))

        try:
            yield Web(wait_for(address, "DSH Web")[1], psutil.Process(process.pid), self.model)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()
            process.wait()

    def _install(self, profile: str) -> None:
        if not (self.home / "profiles" / profile / "local").exists():
            self.cli("install", "--profile", profile)

    def _patch(self, *rows: dict) -> Path:
        path = self.root / "patch.json"
        path.write_text(json.dumps([{"id": "dsh-auto-memory-bridge", "config": self.bridge}, *rows]))
        return path


def memory_process(host: psutil.Process) -> psutil.Process | None:
    for child in host.children():
        with suppress(psutil.Error):
            if "--child" in child.cmdline():
                return child
    return None


class Harness(DeepSeekHarness):
    @property
    def process(self) -> psutil.Process:
        return psutil.Process(self.client._proc.pid)


class Web:
    """DSH Web in English, driven as a person would."""

    def __init__(self, url: str, process: psutil.Process, model: ScriptedModel):
        self.url = url
        self.origin = url.partition("/?")[0]
        self.process = process
        self._model = model
        self._welcomed = False

    @contextmanager
    def client(self) -> Iterator[httpx.Client]:
        """Signed in to DSH Web."""
        with httpx.Client(base_url=self.origin, timeout=PATIENCE, trust_env=False) as client:
            client.get(self.url)
            yield client

    def open(self, page: Page) -> None:
        page.goto(self.url)
        if not self._welcomed:
            page.get_by_role("button", name="Continue", exact=True).click()
            self._welcomed = True

    def add_workspace(self, page: Page, folder: Path) -> None:
        """Also begins a session there."""
        page.get_by_role("button", name="Add workspace").click()
        dialog = page.get_by_role("dialog", name="Select Workspace Directory")
        dialog.get_by_role("button", name="Edit path").click()
        dialog.get_by_role("textbox").fill(str(folder))
        dialog.get_by_role("textbox").press("Enter")
        dialog.get_by_role("button", name=folder.name, exact=True).first.wait_for()
        dialog.get_by_role("button", name="Open", exact=True).click()
        dialog.wait_for(state="hidden")
        self._await_blank(page, folder)

    def new_session(self, page: Page, folder: Path) -> None:
        """In the current workspace, which is `folder`."""
        page.get_by_role("button", name="New Session").last.click()
        self._await_blank(page, folder)

    def _await_blank(self, page: Page, folder: Path) -> None:
        # Until then, typing would go to the session before.
        page.get_by_role("button", name="Choose workspace").filter(has_text=folder.name).wait_for()

    def type(self, page: Page, text: str) -> None:
        page.locator("[data-composer-input][contenteditable=true]").fill(text)
        page.get_by_role("button", name="Send message").click()

    def chat(self, page: Page, text: str, *replies) -> None:
        """The last of the model's `replies` is a text that is not on the page yet."""
        self._model.say(*replies)
        self.type(page, text)
        page.get_by_text(replies[-1]).first.wait_for()

    def panel(self, page: Page) -> FrameLocator:
        page.get_by_role("navigation", name="Global panels").get_by_role("button", name="Memory").click()
        return page.frame_locator("[data-dsh-memory=main]")

    def tab(self, page: Page) -> FrameLocator:
        """DSH shows the button once the session has a message."""
        page.get_by_role("button", name="Open memory beside the chat").click()
        return page.frame_locator("[data-dsh-memory=tab]")

    def settings(self, page: Page) -> FrameLocator:
        page.get_by_role("button", name="Account menu").click()
        page.get_by_role("menuitem", name="Settings").click()
        page.get_by_role("dialog", name="Settings").get_by_role("button", name="Memory").click()
        return page.frame_locator("[data-dsh-memory=settings]")
