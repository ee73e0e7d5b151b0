"""What statements do through a connection of SQLite or DuckDB.

A connection is a variable that every call may change. Where all of a statement's SQL is known and plain, and the
database is in memory, each table has a name of its own instead: `@connection:N:TABLE`. `@connection:N` stands for all
that has been done to the tables, and is used by any statement that cannot be followed so closely.
"""

from __future__ import annotations

import ast
import itertools
import sys

from . import libraries, sql
from .accesses import Accesses
from .effects import Effects
from .variables import VariableFlow

_PREFIX = "@connection:"
_DEFAULT = _PREFIX + "duckdb"
_PACKAGES = ("sqlite3", "duckdb")
_FETCHERS = frozenset(("fetchall", "fetchdf", "fetch_df", "df", "pl", "arrow", "fetchnumpy", "fetchone"))
_PLAIN_CALLS = _FETCHERS | {"commit", "cursor", "execute", "executemany", "query", "sql", "to_sql"}
# After these, a change to one table may show in another.
_LINKING_CALLS = frozenset(("create_function", "create_view", "executescript", "register", "to_view"))


class Connections:
    def __init__(self, flow: VariableFlow) -> None:
        self._flow = flow
        self._numbers = itertools.count(1)
        # Of each connection whose tables are still known to be independent.
        self._tables: dict[str, set[str]] = {_DEFAULT: set()}
        self._views: dict[str, str] = {}

    def with_views(self, texts: set[str]) -> set[str]:
        """Adds the SQL of the views that it names, in which DuckDB looks up variables anew."""
        self._views.update((view, text) for text in texts if (view := sql.view_made_by(text)))
        found = list(texts) if self._views else []
        for text in found:
            found += {self._views[word] for word in sql.words_of(text) & self._views.keys()}.difference(found)
        return texts.union(found)

    def follow(self, statement: ast.stmt, effects: Effects, accesses: Accesses, *, completed: bool) -> set[str]:
        """Returns the connections that the statement's variables may now hold."""
        held = {name for name in effects.carried if name.startswith(_PREFIX)}
        held |= {_DEFAULT} if "@duckdb" in effects.changes else set()
        texts = self._all_sql(effects, accesses) if held else None
        tables = self._tables.get(min(held)) if len(held) == 1 else None
        if texts is not None and tables is not None and not accesses.databases and self._is_plain(effects, texts):
            once = completed and not hasattr(statement, "body") and effects.uses.isdisjoint(self._flow.code)
            self._follow_tables(min(held), tables, texts, effects, replaces=once and len(texts) == 1)
        else:
            effects.uses |= held
            if accesses.sql and _only_queries(effects, accesses):
                self._leave_unchanged(effects)
            if texts is None or any(map(sql.links_tables, texts)) or not effects.called.isdisjoint(_LINKING_CALLS):
                self._tables = {name: known for name, known in self._tables.items() if name not in held}
        if self._connects(statement):
            held.add(name := f"{_PREFIX}{next(self._numbers)}")
            self._tables[name] = set()
        return held

    def _connects(self, statement: ast.stmt) -> bool:
        function = getattr(getattr(statement, "value", None), "func", None)
        if not isinstance(function, ast.Attribute) or function.attr != "connect":
            return False
        return isinstance(function.value, ast.Name) and self._flow.kind(function.value.id)[1] in _PACKAGES

    def _all_sql(self, effects: Effects, accesses: Accesses) -> list[str] | None:
        """None if there may be more. That of DuckDB was seen, and that of SQLite must be spelled out."""
        if effects.opaque or not effects.modules.isdisjoint(self._flow.modules):
            return None
        if "sqlite3" not in effects.packages:
            unseen = effects.table_writers or (effects.sql_arguments and "duckdb" not in effects.packages)
            return None if unseen else list(accesses.sql)
        texts = [*map(_text_of, effects.sql_arguments), *map(_as_sql, effects.table_writers)]
        return None if "" in texts else texts

    def _is_plain(self, effects: Effects, texts: list[str]) -> bool:
        values = [self._flow.namespace.get(name) for name in effects.uses]
        if any(type(value).__name__ == "DuckDBPyRelation" for value in values):
            return False
        methods = set(libraries.CONNECTION_CHANGERS | {"insert", "update"})
        for package, name in (("duckdb", "DuckDBPyConnection"), ("sqlite3", "Connection")):
            methods.update(dir(getattr(sys.modules.get(package), name, None)))
        methods -= {"read_csv", "read_json", "read_parquet"}
        if not effects.called & methods <= _PLAIN_CALLS or not effects.packages <= libraries.SEEN_PACKAGES | {
            "__main__"
        }:
            return False
        if not texts:
            return bool(effects.called) and effects.called <= {"commit", "cursor"}
        queries = any(map(sql.is_query, texts))
        return (_is_fetched(effects) or not queries) and all(
            sql.reads_named_tables(text) or sql.target_of(text) for text in texts
        )

    def _follow_tables(
        self, name: str, tables: set[str], texts: list[str], effects: Effects, *, replaces: bool
    ) -> None:
        self._leave_unchanged(effects)
        if "commit" in effects.called:
            effects.changes.add(name)
        for text in texts:
            words = sql.words_of(text)
            if target := sql.target_of(text):
                anew = replaces and target.is_replaced
                words -= {target.table} if anew and not target.is_read else set()
                (effects.defines if anew else effects.changes).add(f"{name}:{target.table}")
                effects.changes.add(name)
                tables.add(target.table)
            effects.uses.update(f"{name}:{table}" for table in words & tables)

    def _leave_unchanged(self, effects: Effects) -> None:
        effects.changes -= {"@duckdb", *(name for name in effects.changes if self._flow.kind(name)[1] in _PACKAGES)}


def _text_of(node: ast.expr | None) -> str:
    value = node.value if isinstance(node, ast.Constant) else None
    return value if type(value) is str else ""


def _as_sql(to_sql: ast.Call) -> str:
    named = {keyword.arg: keyword.value for keyword in to_sql.keywords}
    table = _text_of(to_sql.args[0] if to_sql.args else named.get("name"))
    verb = "create or replace table" if _text_of(named.get("if_exists")) == "replace" else "insert into"
    return table and f'{verb} "{table}"'


def _is_fetched(effects: Effects) -> bool:
    return "execute" not in effects.called or not effects.called.isdisjoint(_FETCHERS)


def _only_queries(effects: Effects, accesses: Accesses) -> bool:
    """Whether a statement left its connections as they were: with the same tables, and no rows waiting."""
    if accesses.writes & accesses.reads.keys() or not effects.called.isdisjoint(libraries.CONNECTION_CHANGERS):
        return False
    return _is_fetched(effects) and all(map(sql.is_query, accesses.sql))
