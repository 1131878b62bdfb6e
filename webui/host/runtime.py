"""Which DSH to run: the user's own `dsh`, else the runtime from PyPI."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from packaging.version import InvalidVersion, Version

from webui.core.assets import BRIDGE
from webui.core.errors import Refusal

OLDEST = "0.2.1-rc.2"
WHEEL_PATCH = BRIDGE / "wheel" / "patch.yml"
_WHEEL_PROGRAM = "deepseek-harness-sdk-runtime"
_SECONDS = 120


@dataclass(frozen=True, slots=True)
class Runtime:
    program: str
    dsh_home: Path

    @classmethod
    def find(cls, dsh_home: Path, *, bundled: bool = False) -> "Runtime":
        if not bundled and (own := shutil.which("dsh")):
            return cls(own, dsh_home)
        if find_spec("deepseek_harness_runtime") is None:
            raise Refusal("host.no_bundled_dsh" if bundled else "host.no_dsh")
        from deepseek_harness_runtime import bundled_runtime_path

        try:
            return cls(str(bundled_runtime_path()), dsh_home)
        except (OSError, ValueError) as error:
            raise Refusal("host.dsh_failed", program="deepseek-harness-runtime-bin", cause=error) from error

    def supported_version(self) -> str:
        """Raises for a DSH that is too old for the bridge."""
        said = self.output("--version").strip()
        try:
            found = Version(said.split()[-1])
        except (InvalidVersion, IndexError):
            raise Refusal("host.not_dsh", program=self.program, said=said[:200]) from None
        if found < Version(OLDEST):
            raise Refusal("host.dsh_too_old", program=self.program, found=said, needed=OLDEST)
        return said

    def is_wheel(self) -> bool:
        if Path(self.program).resolve().name.startswith(_WHEEL_PROGRAM):
            return True
        # The wheel's `dsh` may hide behind a shim, so it is known by its habit: it alone insists on DSH_HOME.
        answer = self._run(["--version"], "")
        return answer.returncode != 0 and "Python runtime" in answer.stderr

    def output(self, *arguments: str) -> str:
        answer = self._run(arguments, str(self.dsh_home))
        if answer.returncode:
            lines = [line for line in answer.stderr.splitlines() if line.strip() and not line.startswith("    at ")]
            raise Refusal("host.dsh_failed", program=self.program, cause="\n".join(lines[:12]) or answer.returncode)
        return answer.stdout

    def become_web(self, profile: str, flags: Sequence[str]) -> NoReturn:
        """Hands this process over to DSH Web, so that signals and the exit code are DSH's own."""
        repair = ["--patch", str(WHEEL_PATCH)] if self.is_wheel() else []
        command = [self.program, "--profile", profile, *repair, *flags]
        environment = {**os.environ, "DSH_HOME": str(self.dsh_home)}
        sys.stdout.flush()
        if sys.platform == "win32":
            import signal

            # Windows cannot replace a process. Ctrl+C reaches both of us, and DSH needs a moment to end.
            signal.signal(signal.SIGINT, lambda *_: None)
            sys.exit(subprocess.call(command, env=environment))
        os.execve(self.program, command, environment)

    def _run(self, arguments: Sequence[str], dsh_home: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self.program, *arguments],
                env={**os.environ, "DSH_HOME": dsh_home},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Refusal("host.dsh_failed", program=self.program, cause=error) from error
