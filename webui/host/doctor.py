"""Checks DSH, the profiles, the bridge and the memory process. Each problem comes with its fix."""

import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from webui.core.catalogue import Language, translate
from webui.core.errors import Refusal
from webui.host import bridge, install, rivals, trial
from webui.host.profile import Profile, Row, bundles
from webui.host.runtime import Runtime
from webui.store.home import Home


@dataclass(frozen=True, slots=True)
class Finding:
    """`key` names what was found in the catalogue, and `remedy` what to do, where the first does not say."""

    part: str
    level: Literal["ok", "note", "problem"]
    key: str
    values: Mapping[str, object] = field(default_factory=dict)
    remedy: str | None = None

    @classmethod
    def fine(cls, part: str, name: str, **values: object) -> "Finding":
        return cls(part, "ok", f"host.doctor_{name}", values)

    @classmethod
    def noted(cls, part: str, name: str, **values: object) -> "Finding":
        return cls(part, "note", f"host.doctor_{name}", values)

    @classmethod
    def problem(cls, part: str, name: str, remedy: str, **values: object) -> "Finding":
        return cls(part, "problem", f"host.doctor_{name}", values, f"host.fix_{remedy}")

    @classmethod
    def refused(cls, part: str, refusal: Refusal, remedy: str | None = None) -> "Finding":
        return cls(part, "problem", refusal.key, refusal.values, remedy and f"host.fix_{remedy}")

    @property
    def ok(self) -> bool:
        return self.level != "problem"

    def text(self, language: Language) -> str:
        return translate(language, self.key, **self.values)

    def fix(self, language: Language) -> str | None:
        return translate(language, self.remedy, **self.values) if self.remedy else None


def examine(home: Home, tool_names: Collection[str], *, bundled: bool = False) -> Iterator[Finding]:
    runtime = None
    try:
        found = Runtime.find(home.dsh, bundled=bundled)
        yield Finding.fine("dsh", "dsh", version=found.supported_version(), program=found.program)
        runtime = found
    except Refusal as refusal:
        yield Finding.refused("dsh", refusal)

    pythons = []
    for profile in Profile.all_in(home.dsh):
        try:
            if install.has_bridge(profile):
                pythons.append(bridge.python_of(profile) or sys.executable)
                yield _bridge(profile)
                if runtime:
                    yield from _profile(profile, profile.rows(runtime), tool_names)
        except Refusal as refusal:
            yield Finding.refused("profile", refusal, None if refusal.key == "host.bad_manifest" else "profile")
    if not pythons:
        yield Finding.problem("profile", "no_profile", "install", profile="web", home=home.dsh)
    for python in dict.fromkeys(pythons or [sys.executable]):
        yield _child(python)


def _bridge(profile: Profile) -> Finding:
    python = bridge.python_of(profile)
    if python and python != sys.executable:
        return Finding.problem("bridge", "other_python", "install", profile=profile.name, python=python)
    if bridge.stale_files(profile):
        return Finding.problem("bridge", "stale", "install", profile=profile.name)
    return Finding.fine("bridge", "bridge", profile=profile.name)


def _profile(profile: Profile, rows: list[Row], tool_names: Collection[str]) -> Iterator[Finding]:
    ours = [row for row in rows if row.name == bridge.PACKAGE]
    if bridge.PACKAGE not in bundles(profile.manifest()) or not ours:
        yield Finding.problem("profile", "not_loaded", "install", profile=profile.name)
    elif not any(row.enabled for row in ours):
        yield Finding.problem("profile", "disabled", "enable", profile=profile.name, patch=profile.patch_path)
    else:
        yield Finding.fine("profile", "loaded", profile=profile.name)
    found = rivals.find(profile, rows, tool_names)
    yield from (Finding.refused("rivals", install.refusal(profile, rival)) for rival in found)
    if not found:
        yield Finding.fine("rivals", "no_rivals", profile=profile.name)


def _child(python: str) -> Finding:
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            return Finding.fine("child", "child", seconds=trial.start_child(python, Path(empty)), python=python)
    except Refusal as refusal:
        return Finding.refused("child", refusal, "child" if python == sys.executable else "refresh")
