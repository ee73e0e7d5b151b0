"""The parts that findings' sentences are made of."""

from __future__ import annotations

from collections.abc import Iterable

_MAX_CHARACTERS = 40
_EXAMPLES = 3


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(part: int, whole: int, noun: str = "row") -> str:
    return f"{part:,} of {counted(whole, noun)}"


def shown(value: object) -> str:
    """Text is quoted, so that its spaces show and it is told from a number."""
    if isinstance(value, tuple):
        return shown(value[0]) if len(value) == 1 else f"({', '.join(map(shown, value))})"
    if value is None:
        return "a missing value"
    if isinstance(value, float):
        return f"{value:.10g}"
    return _quoted(clipped(value)) if isinstance(value, str) else clipped(value)


def _quoted(text: str) -> str:
    """In double quotes, as R's findings have it. `repr` spells out what cannot be seen."""
    return '"' + "".join(repr(character)[1:-1] for character in text).replace('"', '\\"') + '"'


def clipped(value: object) -> str:
    text = str(value)
    return text if len(text) <= _MAX_CHARACTERS else text[: _MAX_CHARACTERS - 1] + "…"


def named(column: object) -> str:
    """A column's name is set as code. It is empty for a column that has none."""
    text = clipped(column).replace("`", "")
    return text and f"`{text}`"


def listed(words: Iterable[object], limit: int = 4, last: str = "and") -> str:
    texts = list(map(str, words))
    if len(texts) > limit:
        texts[limit - 1 :] = [f"{len(texts) - limit + 1} more"]
    return f" {last} ".join(filter(None, (", ".join(texts[:-1]), *texts[-1:])))


def examples(values: Iterable[object]) -> str:
    return listed(list(dict.fromkeys(map(shown, values)))[:_EXAMPLES])


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())
