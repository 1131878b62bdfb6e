"""A DSH profile: its folder, its `package.json` and the plugins that it loads."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webui.core import files
from webui.core.errors import Refusal, StorageFault
from webui.host.runtime import Runtime

Manifest = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Row:
    """A plugin in the composed profile. `name` is a package, a module in one, or a file."""

    id: str
    name: str
    enabled: bool


@dataclass(frozen=True, slots=True)
class Profile:
    folder: Path

    @classmethod
    def named(cls, dsh_home: Path, name: str) -> "Profile":
        if name in ("", ".", "..", "node_modules") or any(mark in name for mark in "/\\:"):
            raise Refusal("host.bad_profile", name=name)
        return cls(dsh_home / "profiles" / name)

    @classmethod
    def all_in(cls, dsh_home: Path) -> list["Profile"]:
        return [cls(path.parent) for path in sorted(dsh_home.glob("profiles/*/package.json"))]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def manifest_path(self) -> Path:
        return self.folder / "package.json"

    @property
    def patch_path(self) -> Path:
        return self.folder / "cordis.patch.yml"

    def manifest(self) -> Manifest:
        """Empty for a profile that does not exist yet."""
        try:
            manifest: Manifest = json.loads(files.read_text(self.manifest_path)[0] or "{}")
            if not isinstance(bundles(manifest), list) or not isinstance(manifest.get("dependencies", {}), dict):
                raise ValueError("dsh.profile.bundles, dependencies")
        except (ValueError, AttributeError) as error:
            raise StorageFault("host.bad_manifest", path=self.manifest_path, cause=error) from error
        return manifest

    @contextmanager
    def editing(self) -> Iterator[Manifest]:
        """Writes the manifest back as DSH does, and only if it was changed."""
        stamp = files.stamp(self.manifest_path)
        manifest = self.manifest()
        before = json.dumps(manifest)
        yield manifest
        if json.dumps(manifest) != before:
            text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
            files.replace(self.manifest_path, text.encode(), stamp)

    def rows(self, runtime: Runtime) -> list[Row]:
        """Asks DSH, which creates one of its own profiles on first mention."""
        import yaml

        # DSH's own complaint about a broken manifest does not name the file.
        self.manifest()
        # BaseLoader reads every value as text, DSH's `!!js` expressions included.
        return list(_rows(yaml.load(runtime.output("--profile", self.name, "--dump-config"), yaml.BaseLoader) or []))


def bundles(manifest: Manifest) -> list[str]:
    listed: list[str] = manifest.get("dsh", {}).get("profile", {}).get("bundles", [])
    return listed


def set_bundles(manifest: Manifest, names: list[str]) -> None:
    manifest.setdefault("dsh", {}).setdefault("profile", {})["bundles"] = names


def _rows(entries: list[Any], enabled: bool = True) -> Iterator[Row]:
    for entry in entries:
        on = enabled and entry.get("disabled") != "true"
        yield Row(entry.get("id", ""), entry.get("name", ""), on)
        if entry.get("group") == "true" and isinstance(entry.get("config"), list):
            yield from _rows(entry["config"], on)
