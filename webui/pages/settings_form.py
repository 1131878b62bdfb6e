"""The settings as fields of a form: what each shows, and what a typed text means."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from webui.core.errors import Refusal
from webui.core.settings import Settings

Control = Literal["switch", "number", "choice", "time", "times", "folder", "text"]

_CONTROLS: Mapping[str, Control] = {
    "userMemoryDir": "folder",
    "memoryRoot": "folder",
    "projectMemoryDir": "folder",
    "dayBoundaryMinutes": "time",
    "autoSummaryTimes": "times",
}
# These are not in the form: each applies the moment it is changed.
AT_ONCE = ("locale", "panelFontSize")
_LISTS = ("disabledProjects", "externalSources")
_LARGEST = 1_000_000
_TIME = re.compile(r"([01]?\d|2[0-3])[:.]([0-5]\d)", re.ASCII)
_NUMBER = re.compile(r"\d{1,12}|\d{1,3}(,\d{3}){1,3}", re.ASCII)


@dataclass(frozen=True, slots=True)
class Field:
    """`shown` and `default` are as the form sends them. A switch that is off sends nothing."""

    key: str
    control: Control
    shown: str
    default: str
    choices: tuple[str, ...]
    least: int
    most: int

    def read(self, typed: str) -> object:
        """The value for the settings file. An empty field means the default."""
        if self.control == "switch":
            return bool(typed)
        # A Chinese keyboard types digits, colons and commas at full width.
        plain = unicodedata.normalize("NFKC", typed).strip()
        if not plain:
            return None
        if self.control == "number":
            if not _NUMBER.fullmatch(plain) or not self.least <= (number := int(plain.replace(",", ""))) <= self.most:
                raise Refusal("settings.not_in_range", least=self.least, most=self.most)
            return number
        if self.control == "time":
            return _minutes(plain)
        if self.control == "times":
            return [_clock(at) for at in sorted(set(map(_minutes, re.findall(r"[^\s,;、]+", plain))))]
        # Windows puts quotes around a copied path.
        return typed.strip().strip('"') if self.control == "folder" else typed.strip()


def fields_of(settings: Settings) -> dict[str, Field]:
    fields = {}
    for name, info in Settings.model_fields.items():
        if (key := info.alias or name) in _LISTS:
            continue
        value, default = getattr(settings, name), info.get_default(call_default_factory=True)
        choices = get_args(info.annotation) if isinstance(default, str) else ()
        usual: Control = "switch" if isinstance(default, bool) else "number" if isinstance(default, int) else "text"
        control = _CONTROLS.get(key, "choice" if choices else usual)
        least = next((limit.ge for limit in info.metadata if hasattr(limit, "ge")), 0)
        most = next((limit.le for limit in info.metadata if hasattr(limit, "le")), _LARGEST)
        shown = [_shown(control, each) for each in (value, default)]
        if key == "projectMemoryDir":
            # The default, a relative path, means that there is no such folder.
            shown = ["" if value == default else value, ""]
        fields[key] = Field(key, control, shown[0], shown[1], choices, least, most)
    return fields


def _shown(control: Control, value: Any) -> str:
    if control == "switch":
        return "on" if value else ""
    if control == "time":
        return _clock(value)
    return ", ".join(value) if control == "times" else str(value)


def _minutes(text: str) -> int:
    if not (match := _TIME.fullmatch(text)):
        raise Refusal("settings.not_a_time", text=text[:20])
    return int(match[1]) * 60 + int(match[2])


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
