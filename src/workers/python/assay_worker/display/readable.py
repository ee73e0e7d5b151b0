"""What a model reads of a display whose plain form tells less than the user sees."""

from __future__ import annotations

import re
from html.parser import HTMLParser

# Such as `<IPython.core.display.Markdown object>`, or the default repr of any class.
_PLACEHOLDER = re.compile(r"(<[^\n]*>)?")
_MAX_HTML_CHARACTERS = 2_000_000
_HIDDEN = frozenset(("script", "style", "template", "svg"))
_BLOCKS = frozenset(("p", "div", "br", "tr", "li", "pre", "table", "caption", "dt", "dd", "h1", "h2", "h3", "h4", "h5"))


def readable_text(data: dict[str, str]) -> str:
    if not _PLACEHOLDER.fullmatch(data["text/plain"]) or "image/png" in data:
        return ""
    if "text/markdown" in data:
        return data["text/markdown"]
    return _text_of(data.get("text/html", "")) or data.get("text/latex") or data.get("application/json", "")


def _text_of(html: str) -> str:
    reader = _Reader()
    reader.feed(html[:_MAX_HTML_CHARACTERS])
    reader.close()
    lines = (re.sub(r" {2,}", " ", line).strip() for line in "".join(reader.pieces).split("\n"))
    return "\n".join(filter(None, lines))


class _Reader(HTMLParser):
    """A line for each block or row, with a bar before each cell."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._open = dict.fromkeys((*_HIDDEN, "pre", "td", "th"), 0)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "tr":
            self._open.update(td=0, th=0)
        elif tag in ("td", "th"):
            self.pieces.append(" | ")
        elif tag == "sup":
            self.pieces.append("^")
        self._pass(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        if tag == "table":
            self._open.update(td=0, th=0)
        self._pass(tag, -1)

    def handle_data(self, data: str) -> None:
        if not any(self._open[tag] for tag in _HIDDEN):
            self.pieces.append(data if self._open["pre"] else re.sub(r"\s+", " ", data))

    def _pass(self, tag: str, step: int) -> None:
        if tag in _BLOCKS:
            self.pieces.append(" " if self._open["td"] or self._open["th"] else "\n")
        if tag in self._open:
            self._open[tag] = max(0, self._open[tag] + step)
