"""A tool is its arguments and one function. Its schema, its validation and every way to call it come from that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Annotated, Any, TypeVar, get_type_hints

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from webui.core.errors import Refusal
from webui.store.caller import Caller
from webui.store.outline import date_in
from webui.tools.memory import Memory

M = TypeVar("M", bound=BaseModel)


def _as_day(value: object) -> object:
    day, bare = date_in(value.strip()) if isinstance(value, str) else (None, False)
    if not bare and not isinstance(value, date):
        raise ValueError("give a real date as YYYY-MM-DD")
    return day or value


Day = Annotated[date, BeforeValidator(_as_day)]
Words = Annotated[list[str], BeforeValidator(lambda v: v.replace("，", ",").split(",") if isinstance(v, str) else v)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Models fill the arguments that they do not need with null or an empty string."""
        if not isinstance(given, dict):
            return given
        needed = {name for name, field in cls.model_fields.items() if field.is_required()}
        return {name: value for name, value in given.items() if value not in (None, "") or name in needed}


def checked(model: type[M], given: Mapping[str, Any] | bytes) -> M:
    """Raises a Refusal that names each field at fault."""
    try:
        return model.model_validate_json(given) if isinstance(given, bytes) else model.model_validate(given)
    except ValidationError as error:
        problems = ((".".join(map(str, problem["loc"]))[:60], problem["msg"]) for problem in error.errors()[:5])
        cause = "; ".join(f"{name}: {text.removeprefix('Value error, ')}" if name else text for name, text in problems)
        raise Refusal("tools.invalid", cause=cause) from error


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    function: Callable[[Memory, Caller, Any], str]
    works_when_off: bool

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """JSON Schema in the small subset that DSH accepts."""
        schema = self.arguments.model_json_schema()
        properties = {name: _plain(field, schema.get("$defs", {})) for name, field in schema["properties"].items()}
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required}

    def __call__(self, memory: Memory, caller: Caller, arguments: Mapping[str, Any]) -> str:
        if caller.off and not self.works_when_off:
            raise Refusal("tools.off")
        return self.function(memory, caller, checked(self.arguments, arguments))


@dataclass(frozen=True, slots=True)
class Command:
    """A slash command. `tools.command_NAME` and `tools.command_NAME_hint` in the catalogues describe it."""

    name: str
    function: Callable[[Memory, Caller, str], str]


def tool(name: str, *, works_when_off: bool = False) -> Callable[[Callable[[Memory, Caller, Any], str]], Tool]:
    """The function's docstring is what the model reads."""

    def define(function: Callable[[Memory, Caller, Any], str]) -> Tool:
        description = " ".join((function.__doc__ or "").split())
        return Tool(name, description, get_type_hints(function)["arguments"], function, works_when_off)

    return define


def command(name: str) -> Callable[[Callable[[Memory, Caller, str], str]], Command]:
    return lambda function: Command(name, function)


def _plain(field: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    inner = next((option for option in field.get("anyOf", ()) if option.get("type") != "null"), field)
    inner = definitions[inner["$ref"].rpartition("/")[2]] if "$ref" in inner else inner
    plain = {key: inner[key] for key in ("type", "enum") if key in inner}
    if "items" in inner:
        plain["items"] = _plain(inner["items"], definitions)
    if "description" in field:
        plain["description"] = field["description"]
    if field.get("default"):
        plain["default"] = field["default"]
    return plain
