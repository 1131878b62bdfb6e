"""The commands that deal with DSH and with this program's own installation."""

import json
from collections.abc import Callable
from functools import partial

import click

from webui.core.catalogue import Language, translate
from webui.core.events import Changes
from webui.core.settings_file import SettingsFile
from webui.store.home import Home

_profile = click.option("--profile", default="web", show_default=True, metavar="NAME", help="The DSH profile.")
_replace = click.option("--replace", is_flag=True, help="Switch off a memory plugin that cannot run beside this one.")
_bundled = click.option("--bundled", is_flag=True, help="Use the DSH of the `dsh` extra, not the one on the PATH.")
_as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.command(context_settings={"ignore_unknown_options": True})
@_profile
@_replace
@_bundled
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def web(profile: str, replace: bool, bundled: bool, flags: tuple[str, ...]) -> None:
    """Start DSH Web with memory. FLAGS go to DSH, such as --port 8080 or --no-open."""
    from webui.host import install as installing
    from webui.host.profile import Profile
    from webui.host.runtime import Runtime

    home = Home.find()
    say = _speaker(home, err=True)
    runtime = Runtime.find(home.dsh, bundled=bundled)
    outcome = installing.install(home, runtime, Profile.named(home.dsh, profile), _tool_names(), replace=replace)
    for name in outcome.switched:
        say("switched_off", name=name)
    if outcome.changed:
        say("installed", profile=profile)
    runtime.become_web(profile, flags)


@click.command()
@_profile
@_replace
@_bundled
@click.option("--refresh", is_flag=True, help="Only bring the bridge up to date, in every profile that has it.")
def install(profile: str, replace: bool, bundled: bool, refresh: bool) -> None:
    """Add memory to a DSH profile."""
    from webui.host import install as installing
    from webui.host.profile import Profile
    from webui.host.runtime import Runtime

    home = Home.find()
    say = _speaker(home)
    if refresh:
        for refreshed in installing.refresh(home):
            say("refreshed", profile=refreshed.name)
        return
    runtime = Runtime.find(home.dsh, bundled=bundled)
    outcome = installing.install(home, runtime, Profile.named(home.dsh, profile), _tool_names(), replace=replace)
    for name in outcome.switched:
        say("switched_off", name=name)
    say("installed" if outcome.changed else "already_installed", profile=profile)
    if outcome.changed:
        say("next_web" if profile == "web" else "next_restart")


@click.command()
@_profile
def uninstall(profile: str) -> None:
    """Take memory out of a DSH profile. Your notes stay."""
    from webui.host import install as installing
    from webui.host.profile import Profile

    home = Home.find()
    say = _speaker(home)
    outcome = installing.uninstall(home, Profile.named(home.dsh, profile))
    for name in outcome.switched:
        say("switched_on", name=name)
    folder = home.user_folder(SettingsFile(home.dsh, Changes()).lenient())
    say("uninstalled" if outcome.changed else "not_installed", profile=profile, folder=folder)


@click.command()
@click.option("--check", "only_check", is_flag=True, help="Only say whether there is a newer version.")
@_as_json
def update(only_check: bool, as_json: bool) -> None:
    """Update from where this program was installed."""
    from webui.host import update as updating

    home = Home.find()
    language = _language(home)
    click.echo(translate(language, "host.update_checking"), err=True)
    found = updating.check() if only_check else updating.apply(home, partial(click.echo, err=as_json))
    if as_json:
        fields = {name: getattr(found, name) for name in ("state", "installed", "latest", "source", "command")}
        click.echo(json.dumps({**fields, "message": found.message(language)}))
    else:
        click.echo(found.message(language) + (f"\n\n    {found.command}" if found.command else ""))


def _tool_names() -> list[str]:
    from webui.tools import TOOLS

    return list(TOOLS)


def _language(home: Home) -> Language:
    return SettingsFile(home.dsh, Changes()).lenient().language()


def _speaker(home: Home, *, err: bool = False) -> Callable[..., None]:
    language = _language(home)
    return lambda key, **values: click.echo(translate(language, f"host.{key}", **values), err=err)


COMMANDS = [web, install, uninstall, update]
