"""`dsh-auto-memory.json`: read again whenever it changes, and never overwritten while it is broken."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from webui.core import files
from webui.core.errors import Refusal, StorageFault
from webui.core.events import Change, Changes
from webui.core.settings import Settings


class InvalidSettings(Refusal):
    """`problems` maps each refused key to pydantic's account of it, for showing at the field."""

    def __init__(self, error: ValidationError, path: Path) -> None:
        self.problems = {str(problem["loc"][0]): problem for problem in error.errors()}
        causes = "; ".join(f"{key}: {problem['msg']}" for key, problem in self.problems.items())
        super().__init__("store.settings_invalid", path=path, cause=causes)


class SettingsFile:
    def __init__(self, dsh_home: Path, changes: Changes) -> None:
        self.path = dsh_home / "dsh-auto-memory.json"
        # Development builds of the JavaScript plugin keep theirs here. It is only ever read.
        self._preview = dsh_home / "dsh-auto-memory-pre.json"
        self._changes = changes
        self._locks = files.Locks()
        self._cached: tuple[str, Settings] | None = None

    def current(self) -> Settings:
        """Raises while the file is broken: defaults in its place could send memory where the user said not to."""
        revision = files.stamp(self.path) or files.stamp(self._preview)
        cached = self._cached
        if cached is None or cached[0] != revision:
            self._cached = cached = revision, self._checked(self._stored())
        return cached[1]

    def lenient(self) -> Settings:
        """For showing the fault itself: the last good settings, else the defaults."""
        try:
            return self.current()
        except Refusal:
            return self._cached[1] if self._cached else Settings()

    def preview(self, values: Mapping[str, Any]) -> Settings:
        """What `update` would make of them."""
        return self._checked({**self._stored(), **values})

    def update(self, values: Mapping[str, Any] | Callable[[Settings], Mapping[str, Any]]) -> Settings:
        """Sets the given keys, spelt as in the file, and keeps the rest. A function runs under the lock."""
        with self._locks.holding(self.path):
            stored = self._stored()
            given = values(self._checked(stored)) if callable(values) else values
            settings = self._checked({**stored, **given})
            clean = settings.model_dump(mode="json", by_alias=True)
            stored.update({key: clean.get(key, value) for key, value in given.items()})
            files.replace(self.path, (json.dumps(stored, indent=2, ensure_ascii=False) + "\n").encode())
        self._changes.publish(Change("settings"))
        return settings

    def _source(self) -> Path:
        return self.path if self.path.exists() or not self._preview.exists() else self._preview

    def _stored(self) -> dict[str, Any]:
        text = files.read_text(self._source())[0]
        try:
            stored = json.loads(text if text.strip() else "{}")
        except json.JSONDecodeError as error:
            raise StorageFault(
                "store.settings_syntax", path=self._source(), line=error.lineno, cause=error.msg
            ) from error
        if not isinstance(stored, dict):
            raise StorageFault("store.settings_shape", path=self._source())
        return stored

    def _checked(self, stored: Mapping[str, Any]) -> Settings:
        try:
            return Settings.model_validate(stored)
        except ValidationError as error:
            raise InvalidSettings(error, self._source()) from error
