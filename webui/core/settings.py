"""Every setting, with its default and its limits. The keys are the JavaScript plugin's, and a few more."""

import locale
import os
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationInfo, field_validator
from pydantic.alias_generators import to_camel

from webui.core.catalogue import Language

DEFAULT_USER_FOLDER = "~/.dsh/memory"
DEFAULT_ROOT = "~/.dsh/memory/workspaces"

Folder = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^(~([/\\]|$)|/|[A-Za-z]:[/\\]|\\\\)[^\x00]*$")
]
# People type a row of nines for "never", which no date can be moved by. Ten years is as good.
Minutes = Annotated[int, AfterValidator(lambda minutes: min(minutes, 10 * 365 * 24 * 60))]
Count = Annotated[int, AfterValidator(lambda count: min(count, 10**9))]
TimeOfDay = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")]


class Settings(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, extra="ignore")

    user_memory_dir: Folder = DEFAULT_USER_FOLDER
    memory_root: Folder = DEFAULT_ROOT
    project_memory_dir: str = Field(default=".dsh-memory", pattern=r"^[^\x00]*$")
    user_memory_enabled: bool = True
    disabled_projects: tuple[str, ...] = ()
    day_boundary_minutes: int = Field(default=450, ge=0, le=1439)

    inject_enabled: bool = True
    inject_budget_chars: int = Field(default=2400, ge=1, le=200_000)
    recent_days_injected: int = Field(default=1, ge=1, le=365)
    recall_enabled: bool = True
    semantic_enabled: bool = False
    semantic_model: str = ""

    auto_consolidate: bool = True
    auto_consolidate_min_chars: Count = Field(default=240, ge=1)
    auto_consolidate_cooldown_minutes: Minutes = Field(default=30, ge=0)
    auto_consolidate_daily_max: Count = Field(default=8, ge=1)
    background_daily_max: Count = Field(default=24, ge=1)
    review_automatic: bool = False
    memory_provider: str = ""
    memory_model: str = ""
    reflect_enabled: bool = True
    reflect_style: Literal["auto", "life", "professional"] = "auto"

    away_minutes: Minutes = Field(default=60, ge=1)
    auto_popup_enabled: bool = True
    auto_summary_times: tuple[TimeOfDay, ...] = ()
    locale: Literal["system", "zh", "en"] = "system"
    panel_font_size: Literal["small", "medium", "large", "xlarge"] = "medium"

    external_injection_chars: int = Field(default=1400, ge=1)
    external_sources: dict[str, bool] = Field(default_factory=dict)

    @field_validator("*", mode="before")
    @classmethod
    def _default_for_nothing(cls, value: Any, info: ValidationInfo) -> Any:
        name = info.field_name or ""
        zero = type(value) is int and value == 0 and cls.model_fields[name].annotation is int
        if value in (None, "") or (zero and name not in ("day_boundary_minutes", "auto_consolidate_cooldown_minutes")):
            return cls.model_fields[name].get_default(call_default_factory=True)
        return value

    def language(self, hint: str = "") -> Language:
        """`hint` is the host's or the browser's language. It counts while the setting is `system`."""
        if self.locale != "system":
            return self.locale
        system = hint or os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or ""
        return "zh" if system.lower().startswith(("zh", "chinese")) else "en"
