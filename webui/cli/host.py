"""The commands that deal with DSH and with this program's own installation."""

from functools import partial
from typing import TYPE_CHECKING

import click

from webui.cli.console import json_option, language, opened, print_json, say
from webui.core.catalogue import translate
from webui.core.events import Changes
from webui.core.settings_file import SettingsFile
from webui.store.home import Home

if TYPE_CHECKING:
    from webui.host.runtime import Runtime

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}
_MARKS = {"ok": "✓", "note": "!", "problem": "✗"}

_profile = click.option("--profile", default="web", show_default=True, metavar="NAME", help="The DSH profile.")
_replace = click.option("--replace", is_flag=True, help="Switch off a memory plugin that cannot run beside this one.")
_bundled = click.option("--bundled", is_flag=True, help="Use the DSH of the `dsh` extra, not the one on the PATH.")


@click.command(context_settings={"ignore_unknown_options": True})
@_profile
@_replace
@_bundled
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def web(profile: str, replace: bool, bundled: bool, flags: tuple[str, ...]) -> None:
    """Start DSH Web with memory.

    FLAGS go to DSH, such as --port 8080 or --no-open.
    """
    runtime, _ = _install(profile, replace, bundled, err=True)
    runtime.become_web(profile, flags)


@click.command()
@_profile
@_replace
@_bundled
@click.option("--refresh", is_flag=True, help="Only bring the bridge up to date, in every profile that has it.")
def install(profile: str, replace: bool, bundled: bool, refresh: bool) -> None:
    """Add memory to a DSH profile."""
    if refresh:
        from webui.host import install as installing

        for refreshed in installing.refresh(Home.find()):
            say("host.refreshed", profile=refreshed.name)
        return
    _, changed = _install(profile, replace, bundled, err=False)
    if changed:
        say("host.next_web" if profile == "web" else "host.next_restart")
    else:
        say("host.already_installed", profile=profile)


@click.command()
@_profile
def uninstall(profile: str) -> None:
    """Take memory out of a DSH profile. Your notes stay."""
    from webui.host import install as installing
    from webui.host.profile import Profile

    home = Home.find()
    outcome = installing.uninstall(home, Profile.named(home.dsh, profile))
    for name in outcome.switched:
        say("host.switched_on", name=name)
    folder = home.user_folder(SettingsFile(home.dsh, Changes()).lenient())
    say("host.uninstalled" if outcome.changed else "host.not_installed", profile=profile, folder=folder)
    for other in installing.installed_in(home):
        say("host.still_installed", profile=other.name)


@click.command()
@click.option("--check", "only_check", is_flag=True, help="Only say whether there is a newer version.")
@json_option
def update(only_check: bool, as_json: bool) -> None:
    """Update from where this program was installed."""
    from webui.host import update as updating

    say("host.update_checking", err=True)
    found = updating.check() if only_check else updating.apply(Home.find(), partial(click.echo, err=as_json))
    message = found.message(language())
    if as_json:
        fields = {name: getattr(found, name) for name in ("state", "installed", "latest", "source", "command")}
        print_json({**fields, "message": message})
    else:
        click.echo(f"{message}\n\n    {found.command}" if found.command else message)


@click.command()
@_bundled
@json_option
def doctor(bundled: bool, as_json: bool) -> None:
    """Check the installation and say how to fix each problem."""
    from itertools import chain

    from rich.console import Console
    from rich.text import Text

    from webui.cli import checkup
    from webui.host.doctor import examine
    from webui.tools.registry import TOOLS

    spoken = language()
    words = partial(translate, spoken)
    console, findings = Console(quiet=as_json, soft_wrap=True, highlight=False, markup=False, emoji=False), []
    with opened() as memory, console.status(words("host.doctor_checking")) as spinner:

        def indexing(done: int, total: int) -> None:
            spinner.update(words("host.doctor_indexing", done=done, total=total))

        for found in chain(examine(memory.store.home, TOOLS, bundled=bundled), checkup.examine(memory, indexing)):
            text, fix = found.text(spoken), found.fix(spoken)
            findings.append({"part": found.part, "level": found.level, "text": text, "fix": fix})
            console.print(Text.assemble((_MARKS[found.level], _COLOURS[found.level]), " ", text))
            if fix:
                console.print(f"  {fix}", style="bold")
    problems = sum(found["level"] == "problem" for found in findings)
    console.print(words("host.doctor_problems" if problems else "host.doctor_healthy", count=problems))
    if as_json:
        print_json({"ok": not problems, "findings": findings})
    click.get_current_context().exit(1 if problems else 0)


def _install(profile: str, replace: bool, bundled: bool, *, err: bool) -> tuple["Runtime", bool]:
    from webui.host import install as installing
    from webui.host.profile import Profile
    from webui.host.runtime import Runtime
    from webui.tools.registry import TOOLS

    home = Home.find()
    runtime = Runtime.find(home.dsh, bundled=bundled)
    outcome = installing.install(home, runtime, Profile.named(home.dsh, profile), TOOLS, replace=replace)
    for name in outcome.switched:
        say("host.switched_off", name=name, err=err)
    if outcome.changed:
        say("host.installed", profile=profile, err=err)
    return runtime, outcome.changed


COMMANDS = [web, install, uninstall, update, doctor]
