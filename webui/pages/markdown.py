"""Stored text as HTML that can do nothing: no raw HTML, no images, and links only to the web."""

from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

_SCHEMES = ("http://", "https://", "mailto:")


class _Inert(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.strip().lower().startswith(_SCHEMES)


@cache
def _parser() -> MarkdownIt:
    return _Inert("js-default", {"breaks": True, "maxNesting": 20}).disable(["image", "lheading", "reference"])


@lru_cache(maxsize=512)
def blocks(text: str) -> Markup:
    return _rendered(_parser().parse(text))


def inline(text: str) -> Markup:
    return _rendered(_parser().parseInline(text))


def plain(text: str) -> str:
    """The words without their emphasis and code marks. Not HTML."""
    pieces = (child for token in _parser().parseInline(text) for child in token.children or ())
    return "".join(" " if piece.type.endswith("break") else piece.content for piece in pieces)


def _rendered(tokens: list[Token]) -> Markup:
    for token in tokens:
        # An entry's headings are not the page's, and the policy forbids a cell's `style`.
        if token.type in ("heading_open", "heading_close"):
            token.tag, token.attrs = "p", {"class": "strong"} if token.nesting == 1 else {}
        token.attrs.pop("style", None)
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs.update(target="_blank", rel="noopener noreferrer")
    return Markup(_parser().renderer.render(tokens, _parser().options, {}))
