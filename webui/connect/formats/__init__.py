"""One module for each tool whose memory can be linked. A new one is added to FORMATS and named in connect.toml."""

from collections.abc import Mapping
from types import MappingProxyType

from webui.connect.formats import (
    asktheway,
    claude,
    codebuddy,
    codex,
    conventions,
    dsh,
    dsh_memories,
    fooxe,
    gemini,
    workbuddy,
)
from webui.connect.sources import Format

_TOOLS = (claude, codex, codebuddy, workbuddy, gemini, conventions, asktheway, fooxe, dsh_memories, dsh)
FORMATS: Mapping[str, Format] = MappingProxyType({each.id: each for tool in _TOOLS for each in tool.FORMATS})
