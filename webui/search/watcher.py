"""Tells of changes under a set of folders that may not exist yet, and to files that live elsewhere."""

import logging
import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

log = logging.getLogger(__name__)

# A change is reported one to two steps after it happens, and every step is a wake-up while idle.
_DEEP_STEP_MS, _FLAT_STEP_MS = 50, 150


@dataclass(frozen=True, slots=True)
class Plan:
    """Folders by their real path and inode, since one that is deleted and made again needs a new watch."""

    deep: frozenset[tuple[Path, int]] = frozenset()
    flat: frozenset[tuple[Path, int]] = frozenset()
    # The system reports real paths; each pair is one of them and the name that we know it by.
    aliases: frozenset[tuple[Path, Path]] = frozenset()
    # The names to listen for in the flat folders, which hold much else.
    awaited: frozenset[Path] = frozenset()

    @classmethod
    def of(cls, folders: Iterable[Path], files: Iterable[Path]) -> "Plan":
        deep, flat, aliases, awaited = set(), set(), set(), set()
        for path, is_folder in (*((folder, True) for folder in folders), *((file, False) for file in files)):
            real = Path(os.path.realpath(path))
            if real != path:
                aliases.add((real, path))
            if is_folder and (inode := _inode(real)) is not None:
                deep.add((real, inode))
                continue
            # Editors save by rename, so watch the folder and not the file. A symlink may be replaced, too.
            for end in {real, Path(os.path.realpath(path.parent), path.name)}:
                for step in (end, *end.parents):
                    if (inode := _inode(step.parent)) is not None:
                        flat.add((step.parent, inode))
                        awaited.add(step)
                        break
        return cls(frozenset(deep), frozenset(flat), frozenset(aliases), frozenset(awaited))


class Watcher:
    """Calls `report` from threads of its own."""

    def __init__(self, report: Callable[[set[Path]], None]) -> None:
        self._report = report
        self._plan = Plan()
        self._watches: dict[bool, _Watch] = {}

    def follow(self, plan: Plan) -> bool:
        """Returns once the plan is in force, and says whether anything may have been missed before that."""
        changed, self._plan = plan != self._plan, plan
        for recursive, folders in ((True, plan.deep), (False, plan.flat)):
            old = self._watches.get(recursive)
            if old is None or old.folders != folders or old.failed:
                self._watches[recursive] = _Watch(folders, recursive, self._deep if recursive else self._flat)
                changed = True
                if old is not None:
                    old.stop()
        return changed

    def close(self) -> None:
        for watch in self._watches.values():
            watch.stop()
        self._watches.clear()

    def _flat(self, paths: set[Path]) -> None:
        if awaited := paths & self._plan.awaited:
            self._deep(awaited)

    def _deep(self, paths: set[Path]) -> None:
        known = {
            alias / path.relative_to(real)
            for real, alias in self._plan.aliases
            for path in paths
            if path.is_relative_to(real)
        }
        self._report(paths | known)


class _Watch:
    def __init__(self, folders: frozenset[tuple[Path, int]], recursive: bool, report: Callable[[set[Path]], None]):
        self.folders = folders
        self.failed = False
        self._stopped = False
        self._armed = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(recursive, report), name="index-watch", daemon=True)
        self._thread.start()
        self._armed.wait()

    def is_set(self) -> bool:
        """watchfiles asks this at every step, so the first call also shows that it is listening."""
        if not self._armed.is_set():
            self._armed.set()
        return self._stopped

    def stop(self) -> None:
        self._stopped = True
        self._thread.join()

    def _run(self, recursive: bool, report: Callable[[set[Path]], None]) -> None:
        try:
            if self.folders:
                from watchfiles import watch

                for changes in watch(
                    *(folder for folder, _ in self.folders),
                    watch_filter=None,
                    debounce=1,
                    step=_DEEP_STEP_MS if recursive else _FLAT_STEP_MS,
                    stop_event=self,
                    rust_timeout=0,
                    recursive=recursive,
                    ignore_permission_denied=True,
                ):
                    report({Path(path) for _, path in changes})
        except (OSError, RuntimeError) as error:
            # The next plan tries again and rescans, so a system that is out of watches is polled instead.
            log.info("Cannot watch for changes: %s", error)
            self.failed = True
        finally:
            self._armed.set()


def _inode(folder: Path) -> int | None:
    try:
        return folder.stat().st_ino if folder.is_dir() else None
    except OSError:
        return None
