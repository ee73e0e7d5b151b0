"""Variables that are named in text which a library evaluates: `df.query("a > @limit")`, SQL, a formula, a magic."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from . import libraries
from .statement import StatementReader
from .trees import walk

_WORD = r"[\w\x80-\U0010ffff]+"
_MAX_TEXT = 100_000
_MAX_ITEMS = 200


def use_names_in_arguments(reader: StatementReader, expressions: list[ast.expr]) -> None:
    nodes = (node for expression in expressions for node in walk(expression))
    values = (reader.resolve(node) if isinstance(node, ast.Name) else getattr(node, "value", None) for node in nodes)
    for name in _names_in(reader, _texts_in(values), _WORD):
        reader.use(name)


def use_evaluated_names(reader: StatementReader, sql: Iterable[str]) -> None:
    """Text can take any route to the call, so all that the statement holds counts. `sql` was seen as it ran."""
    effects, flow = reader.effects, reader.flow
    queries = not effects.called.isdisjoint(("query", "eval"))
    formulas = not effects.packages.isdisjoint(libraries.FORMULA_PACKAGES)
    runs_sql = "polars" in effects.packages and not effects.called.isdisjoint(("sql", "SQLContext", "execute"))
    names = set()
    if queries or formulas or runs_sql:
        texts = [*reader.texts, *_texts_in(flow.namespace.get(name) for name in reader.mentioned)]
        if queries:
            names |= _names_in(reader, texts, f"@({_WORD})")
        if formulas:
            names |= _names_in(reader, (text for text in texts if "~" in text), _WORD)
        sql = [*sql, *texts] if runs_sql else sql
    names |= {name for name in _names_in(reader, sql, _WORD) if _may_be_table(*flow.kind(name))}
    for name in names:
        reader.use(name)


def _may_be_table(kind: str, package: str) -> bool:
    return kind in ("table", "container") or (kind != "library" and package in ("duckdb", "polars", "pyarrow"))


def _names_in(reader: StatementReader, texts: Iterable[str], pattern: str) -> set[str]:
    return reader.flow.namespace.keys() & {word for text in texts for word in re.findall(pattern, text[:_MAX_TEXT])}


def _texts_in(values: Iterable[object], depth: int = 3) -> Iterator[str]:
    for value in values:
        if type(value) is str:
            yield value
        elif depth > 0 and isinstance(value, (list, tuple, set, dict)):
            yield from _texts_in(islice(value.values() if isinstance(value, dict) else value, _MAX_ITEMS), depth - 1)
