"""What may be typed at the cursor."""

from __future__ import annotations

import builtins
import keyword
import re
import types
from collections.abc import Iterator
from typing import Any

from ..values.kinds import is_of, library_class, library_of, name_of, plain_frame
from .cursor import Cursor
from .lookup import UnknownError, is_computed, keys_of, members, resolve
from .signatures import parameters_of

# A label, its kind, and the type to show beside it.
Candidate = tuple[str, str, str]


def candidates_at(cursor: Cursor, namespace: dict[str, Any]) -> tuple[str, Iterator[Candidate]]:
    """The text before the cursor that a candidate replaces, and the candidates, the likeliest first."""
    before = cursor.before
    if cursor.in_comment:
        return "", iter(())
    if cursor.string:
        start, quote = cursor.string
        return before[start + len(quote) :], _keys(cursor, namespace, quote[0])
    start = cursor.word_start(len(before))
    if before[:start].endswith("."):
        chain = cursor.expression_ending_at(start)[:-1]
        return before[start:], _attributes(chain, namespace)
    return before[start:], _names(cursor, namespace, start)


def _keys(cursor: Cursor, namespace: dict[str, Any], quote: str) -> Iterator[Candidate]:
    """A string in `df[...]`, `df.loc[...]` or `df.groupby(...)`, however deeply nested, is likely a column."""
    for bracket in reversed(cursor.brackets):
        expression = cursor.expression_ending_at(bracket.position)
        for depth, owner in enumerate(_owners(expression)):
            try:
                value = resolve(owner, namespace)
            except UnknownError:
                continue
            is_frame = plain_frame(value) is not None
            subscript = bracket.mark == "[" and depth == 0
            keys = keys_of(value) if is_frame or subscript or expression == f"{owner}.get" else []
            if keys:
                for key in keys:
                    escaped = key.replace("\\", "\\\\").replace(quote, f"\\{quote}").replace("\n", "\\n")
                    yield escaped, "column" if is_frame else "key", ""
                return


def _owners(expression: str) -> list[str]:
    """The expression, then its beginnings from the longest on: `a.b().c`, `a.b()`, `a.b`, `a`."""
    cuts = [match.start() for match in re.finditer(r"[.(\[]", expression)]
    return [expression, *(expression[:cut] for cut in reversed(cuts))]


def _attributes(expression: str, namespace: dict[str, Any]) -> Iterator[Candidate]:
    try:
        value = resolve(expression, namespace)
    except UnknownError:
        return
    if is_computed(value) and not is_of(value, type):
        return
    found = members(value)
    if library_class(value, "pandas", "DataFrame"):
        yield from ((key, "column", "") for key in keys_of(value) if key.isidentifier() and key not in found)
    yield from (_candidate(name, found[name], "field") for name in sorted(found))


def _names(cursor: Cursor, namespace: dict[str, Any], start: int) -> Iterator[Candidate]:
    call = cursor.brackets[-1] if cursor.brackets else None
    if call and call.mark == "(" and not cursor.before[call.argument_start : start].strip():
        try:
            parameters = parameters_of(resolve(cursor.expression_ending_at(call.position), namespace)) or []
        except UnknownError:
            parameters = []
        yield from ((f"{name.group()}=", "parameter", "") for text in parameters if (name := re.match(r"\w+", text)))
    own = {name: value for name, value in namespace.copy().items() if type(name) is str}
    yield from (_candidate(name, own[name], "variable") for name in sorted(own))
    yield from (_candidate(name, value, "variable") for name, value in vars(builtins).items() if name not in own)
    yield from ((word, "keyword", "") for word in keyword.kwlist if word not in vars(builtins))


def _candidate(name: str, value: Any, plain_kind: str) -> Candidate:
    if is_of(value, type):
        return name, "class", ""
    if is_of(value, types.ModuleType):
        return name, "module", ""
    routines = (types.FunctionType, types.BuiltinFunctionType, types.MethodDescriptorType, staticmethod, classmethod)
    if is_of(value, types.MethodType, *routines) or (library_of(value) == "numpy" and callable(value)):
        return name, "function", ""
    if plain_kind == "field" and is_computed(value):
        return name, "property", ""
    return name, plain_kind, name_of(type(value))
