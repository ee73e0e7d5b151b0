"""The files that compiled code, as in pyarrow, polars and DuckDB, reaches with no audit event.

They are inferred from the cell's source: what it will write before it runs, and what it read afterwards.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable
from itertools import islice

from .file_access import FileAccess
from .files import is_path
from .string_values import StringValues
from .trees import walk

_MAX_NODES = 50_000
_MAX_PATHS = 200
_WRITER_PREFIXES = ("write_", "sink_")
_WRITERS = ("to_csv", "to_parquet", "to_feather", "to_hdf", "to_netcdf", "to_file", "save", "imwrite", "ParquetWriter")
_SEEN_WRITERS = ("write_text", "write_bytes")
_SQL_RUNNERS = ("execute", "executemany", "executescript", "sql", "query")
_DATABASE_CHANGERS = ("to_sql", "commit", "close")
_FILE_CALLS = frozenset((*_WRITERS, *_SQL_RUNNERS, *_DATABASE_CHANGERS, "connect"))
_SQL_CHANGERS = frozenset(("insert", "update", "delete", "drop", "create", "alter", "replace", "vacuum", "checkpoint"))
_MAX_NAMED_FILES = 5000
# What a folder holds when it is a data set. Any other may share its name with an argument by chance.
_PARTS = (".parquet", ".pq", ".arrow", ".feather", ".ipc", ".orc", ".zarr")


def reachable(tree: ast.Module, code: dict[str, set[ast.AST]]) -> list[ast.AST]:
    """The nodes of a cell, and of the functions of earlier cells that it may call."""
    nodes = walk(tree)
    entered: set[ast.AST] = set()
    for node in nodes if code else ():
        if isinstance(node, ast.Name) and node.id in code and len(nodes) < _MAX_NODES:
            for definition in code[node.id] - entered:
                entered.add(definition)
                nodes += walk(definition)
    return nodes


def predict_writes(nodes: list[ast.AST], namespace: dict[str, object], files: FileAccess) -> None:
    calls = [(name, node) for node in nodes if isinstance(node, ast.Call) and (name := _file_call_name(node))]
    if not calls:
        return
    strings = StringValues(nodes, namespace)
    paths: list[str] = []
    changes_database = False
    for name, call in calls:
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        texts = [text for argument in arguments for text in strings.of(argument)]
        if name == "connect":
            files.note_databases(texts[:_MAX_PATHS])
        elif name in _DATABASE_CHANGERS:
            changes_database = True
        elif name in _SQL_RUNNERS:
            paths += [path for text in texts for path in _copied_to(text)]
            changes_database |= any(not _SQL_CHANGERS.isdisjoint(text.lower().split()) for text in texts)
        else:
            paths += texts
    files.expect_writes(list(dict.fromkeys(paths))[:_MAX_PATHS], databases=changes_database)


def _file_call_name(call: ast.Call) -> str:
    name = call.func.attr if isinstance(call.func, ast.Attribute) else str(getattr(call.func, "id", ""))
    return name if name in _FILE_CALLS or (name.startswith(_WRITER_PREFIXES) and name not in _SEEN_WRITERS) else ""


def _copied_to(sql: str) -> list[str]:
    """The files of `COPY ... TO 'file'`."""
    parts = sql.split("'")
    return [quoted for before, quoted in zip(parts[::2], parts[1::2]) if before.lower().split()[-1:] == ["to"]]


def named_files(arguments: list[ast.expr], strings: StringValues) -> list[list[str]]:
    """The files that each path, folder or pattern stands for."""
    found = []
    room = _MAX_NAMED_FILES
    for text in dict.fromkeys(text for argument in arguments for text in strings.of(argument)):
        # SQL names its files in quotes.
        for candidate in (text, *text.split("'")[1::2], *text.split('"')[1::2]):
            found.append(_files(candidate)[:room])
            room -= len(found[-1])
            if room == 0:
                return found
    return found


def _files(text: str) -> list[str]:
    if not is_path(text) or not any(character.isalnum() for character in text):
        return []
    path = os.path.expanduser(text)
    if os.path.isfile(path):
        return [path]
    if os.path.isdir(path):
        files = _take(os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
        return files if path.endswith(_PARTS) else [file for file in files if file.endswith(_PARTS)]
    if "*" in path and "." in os.path.basename(path):
        import glob

        return _take(glob.iglob(path, recursive=True))
    return []


def _take(paths: Iterable[str]) -> list[str]:
    return list(islice(paths, _MAX_NAMED_FILES))
