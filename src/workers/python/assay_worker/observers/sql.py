"""Which files a piece of SQL names."""

from __future__ import annotations

import os
import re

from .files import is_path

_TOKEN = re.compile(r"--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|\"[^\"]*\"|[\w.$]+|\|\||\S", re.DOTALL)
_READER = re.compile(r"read_\w+|\w+_scan|parquet_\w+|sniff_csv|st_read\w*|glob")
_FILE_NAME = re.compile(r".*\.(csv|tsv|txt|parquet|json|jsonl|ndjson|xlsx|arrow|db|duckdb|sqlite)(\.gz|\.zst)?", re.I)
_QUERIES = frozenset(("select", "from", "with", "describe", "show", "summarize", "values", "pivot", "unpivot", "("))
_CHANGERS = frozenset(("insert", "update", "delete", "create", "drop", "alter", "merge", "nextval", "setseed"))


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


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith(("--", "/*"))]


def _unquoted(token: str) -> str:
    return token[1:-1].replace("''", "'") if token[0] in "'\"" else token
