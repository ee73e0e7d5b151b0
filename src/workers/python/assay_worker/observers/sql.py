"""Which files and tables a piece of SQL names."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from .files import is_path

_TOKEN = re.compile(r"--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|\"[^\"]*\"|[\w.$]+|\|\||\S", re.DOTALL)
_READER = re.compile(r"read_\w+|\w+_scan|parquet_\w+|sniff_csv|st_read\w*|glob")
_FILE_NAME = re.compile(r".*\.(csv|tsv|txt|parquet|json|jsonl|ndjson|xlsx|arrow|db|duckdb|sqlite)(\.gz|\.zst)?", re.I)
_QUERIES = frozenset(("select", "from", "with", "describe", "show", "summarize", "values", "pivot", "unpivot", "("))
_CHANGERS = frozenset(("insert", "update", "delete", "create", "drop", "alter", "merge", "nextval", "setseed"))
# With one of these, a table may rest on others that a query does not name, or have a name that is not spelled out.
_LINKER = re.compile(
    r"\b(attach|function|import|macro|query|query_table|references|rename|sequence|trigger|use|view)\b"
)
_CATALOGS = ("show", "sqlite_", "duckdb_", "pragma_", "pg_", "information_schema", "last_insert_rowid", "total_changes")
_CHANGE = re.compile(
    r"""\s*(create\s+(?:or\s+replace\s+)?(?:temp\w*\s+)?table|drop\s+table|alter\s+table|update|delete\s+from|insert\s+into)
    \s+(if\s+(?:not\s+)?exists\s+)?(?:main\.)?(\w+|"\w+")(?=[\s(;]|$)([^;]*);?\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_VIEW = re.compile(r'\bview\s+(?:if\s+not\s+exists\s+)?(?:\w+\.)?"?(\w+)', re.IGNORECASE)


class Target(NamedTuple):
    table: str
    # Nothing of what it held is left, unless the statement also reads it.
    is_replaced: bool
    is_read: bool


class SqlFiles:
    def __init__(self, text: str, parameters: list[str]) -> None:
        """`parameters` are the texts that were given for its placeholders."""
        self.read: list[str] = []
        self.written: list[str] = []
        self.attached: list[str] = []
        # It names a file by an expression, which only the database can work out.
        self.computed = False
        tokens = _tokens(text)
        words = [token.lower() for token in tokens]
        for at, token in enumerate(tokens[1:], 1):
            before = words[at - 1]
            if token == "(" and _READER.fullmatch(before):
                self._add_argument(tokens[at + 1 :], parameters, self.read)
            elif (before == "attach" and words[at] not in ("database", "if", "or")) or (
                before in ("database", "exists", "replace") and "attach" in words[max(at - 4, 0) : at]
            ):
                self._add_argument(tokens[at:], parameters, self.attached)
            elif before == "to" and token[0] == "'":
                self.written.append(_unquoted(token))
            elif before in ("from", "join", ",", "database", "describe", "summarize", "pivot", "unpivot"):
                name = _unquoted(token)
                certain = before != "," and token[0] == "'" and (_FILE_NAME.fullmatch(name) or os.path.exists(name))
                if certain or (_FILE_NAME.fullmatch(name) and ("*" in name or os.path.exists(name))):
                    self.read.append(name)

    def _add_argument(self, tokens: list[str], parameters: list[str], found: list[str]) -> None:
        """A literal, a list of them, or a placeholder."""
        end = tokens.index("]") + 1 if tokens[:1] == ["["] and "]" in tokens else 1
        self.computed |= tokens[end : end + 1] in (["||"], ["("])
        for token in tokens[:end]:
            if token[0] in "'\"":
                found.append(_unquoted(token))
            elif token[0] in "?$" and parameters:
                found += [text for text in parameters if is_path(text) and ("*" in text or os.path.exists(text))]
            elif token not in "[],":
                self.computed = True


def is_query(text: str) -> bool:
    """Whether it certainly changes nothing in the database."""
    words = [token.lower() for token in _tokens(text.strip().rstrip(";"))]
    return bool(words) and words[0] in _QUERIES and ";" not in words and _CHANGERS.isdisjoint(words)


def target_of(text: str) -> Target | None:
    """The one table that a statement changes. None where that is not plain."""
    match = _CHANGE.fullmatch(text)
    if not match or links_tables(text) or match[3].lower() == "or":
        return None
    verb, table = match[1].split()[0].lower(), match[3].strip('"').lower()
    return Target(table, verb == "drop" or (verb == "create" and not match[2]), table in words_of(match[4]))


def links_tables(text: str) -> bool:
    return _LINKER.search(text.lower()) is not None


def reads_named_tables(text: str) -> bool:
    """Whether it is a query of no tables but those that it names."""
    words = words_of(text)
    return is_query(text) and not (links_tables(text) or any(word.startswith(_CATALOGS) for word in words))


def view_made_by(text: str) -> str | None:
    match = _VIEW.search(text)
    return match[1].lower() if match else None


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith(("--", "/*"))]


def _unquoted(token: str) -> str:
    return token[1:-1].replace("''", "'") if token[0] in "'\"" else token
