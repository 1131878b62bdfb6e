"""Adding the bridge to a DSH profile and taking it out again. The profile's own patch file is never touched."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from webui.core import files
from webui.core.errors import Refusal
from webui.host import bridge, rivals
from webui.host.profile import Profile, bundles, set_bundles
from webui.host.rivals import Rival
from webui.host.runtime import Runtime
from webui.store.home import Home

# In the manifest itself, so that switching a plugin off and remembering its place are one write.
_REPLACED = "dshAutoMemoryReplaced"


@dataclass(frozen=True, slots=True)
class Outcome:
    changed: bool
    switched: tuple[str, ...] = ()
    """The other plugins that were switched off, or back on."""


def install(
    home: Home, runtime: Runtime, profile: Profile, tool_names: Collection[str], *, replace: bool = False
) -> Outcome:
    runtime.supported_version()
    with _alone(home):
        found = rivals.find(profile, profile.rows(runtime), tool_names)
        for rival in found:
            if rival.row is not None or not replace:
                raise refusal(profile, rival)
        # Files first: a profile must never name a bundle that is not there.
        changed = bridge.write(profile)
        with profile.editing() as manifest:
            before = bundles(manifest)
            places = {rival.name: before.index(rival.name) for rival in found}
            if places:
                manifest.setdefault(_REPLACED, {}).update(places)
            after = [name for name in before if name not in places]
            set_bundles(manifest, after if bridge.PACKAGE in after else [*after, bridge.PACKAGE])
            manifest.setdefault("dependencies", {})[bridge.PACKAGE] = bridge.DEPENDENCY
        return Outcome(changed or bundles(manifest) != before, tuple(places))


def uninstall(home: Home, profile: Profile) -> Outcome:
    with _alone(home):
        if not has_bridge(profile):
            return Outcome(changed=False)
        with profile.editing() as manifest:
            dependencies = manifest.get("dependencies", {})
            dependencies.pop(bridge.PACKAGE, None)
            names = [name for name in bundles(manifest) if name != bridge.PACKAGE]
            places = manifest.pop(_REPLACED, {})
            # One that the user has removed since stays away: DSH complains of a bundle that it cannot find.
            back = [
                name
                for name in sorted(places, key=places.get)
                if name not in names and (name in dependencies or (profile.folder / "node_modules" / name).exists())
            ]
            for name in back:
                names.insert(places[name], name)
            if names != bundles(manifest):
                set_bundles(manifest, names)
        bridge.remove(profile)
        return Outcome(True, tuple(back))


def refresh(home: Home) -> list[Profile]:
    """Brings the bridge up to date in every profile that has it."""
    with _alone(home):
        profiles = installed_in(home)
        for profile in profiles:
            bridge.write(profile)
        return profiles


def installed_in(home: Home) -> list[Profile]:
    return [profile for profile in Profile.all_in(home.dsh) if bridge.folders(profile)[0].exists()]


def has_bridge(profile: Profile) -> bool:
    """Any trace counts, so that a half-finished install or uninstall can be cleared."""
    manifest = profile.manifest()
    listed = bridge.PACKAGE in (*bundles(manifest), *manifest.get("dependencies", {}))
    return listed or _REPLACED in manifest or any(folder.exists() for folder in bridge.folders(profile))


def refusal(profile: Profile, rival: Rival) -> Refusal:
    """Names the rival and the way to switch it off."""
    key = f"host.rival_{'tool' if rival.tool else 'files'}_{'bundle' if rival.row is None else 'row'}"
    return Refusal(key, name=rival.name, tool=rival.tool, row=rival.row, profile=profile.name, patch=profile.patch_path)


@contextmanager
def _alone(home: Home) -> Iterator[None]:
    with files.Locks().holding(home.data / "install" / "profiles"):
        yield
