"""What a cell is about to write through compiled code, which raises no audit event: read from it before it runs."""

from __future__ import annotations

import ast

from .file_access import FileAccess
from .spellings import Spellings

_MAX_NODES = 50_000
_MAX_PATHS = 200
_WRITER_PREFIXES = ("write_", "sink_")
_WRITERS = ("to_csv", "to_parquet", "to_feather", "to_hdf", "to_netcdf", "to_file", "save", "imwrite", "ParquetWriter")
_SEEN_WRITERS = ("write_text", "write_bytes")
_SQL_RUNNERS = ("execute", "executemany", "executescript", "sql", "query")
_DATABASE_CHANGERS = ("to_sql", "commit", "close")
_NOTABLE = frozenset((*_WRITERS, *_SQL_RUNNERS, *_DATABASE_CHANGERS, "connect"))
_SQL_CHANGERS = frozenset(("insert", "update", "delete", "drop", "create", "alter", "replace", "vacuum", "checkpoint"))


def reachable(tree: ast.Module, code: dict[str, set[ast.AST]]) -> list[ast.AST]:
    """The nodes of a cell, and of the functions of earlier cells that it may call."""
    nodes = list(ast.walk(tree))
    entered: set[ast.AST] = set()
    for node in nodes if code else ():
        if isinstance(node, ast.Name) and node.id in code and len(nodes) < _MAX_NODES:
            for definition in code[node.id] - entered:
                entered.add(definition)
                nodes += ast.walk(definition)
    return nodes


def foresee(nodes: list[ast.AST], namespace: dict[str, object], files: FileAccess) -> None:
    calls = [(name, node) for node in nodes if isinstance(node, ast.Call) and (name := _notable_name(node))]
    if not calls:
        return
    spellings = Spellings(nodes, namespace)
    paths: list[str] = []
    changes_database = False
    for name, call in calls:
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        texts = [text for argument in arguments for text in spellings.of(argument)]
        if name == "connect":
            files.note_databases(texts[:_MAX_PATHS])
        elif name in _DATABASE_CHANGERS:
            changes_database = True
        elif name in _SQL_RUNNERS:
            paths += [path for text in texts for path in _copied_to(text)]
            changes_database |= any(not _SQL_CHANGERS.isdisjoint(text.lower().split()) for text in texts)
        else:
            paths += texts
    files.foresee(list(dict.fromkeys(paths))[:_MAX_PATHS], databases=changes_database)


def _notable_name(call: ast.Call) -> str:
    name = call.func.attr if isinstance(call.func, ast.Attribute) else str(getattr(call.func, "id", ""))
    return name if name in _NOTABLE or (name.startswith(_WRITER_PREFIXES) and name not in _SEEN_WRITERS) else ""


def _copied_to(sql: str) -> list[str]:
    """The files of `COPY ... TO 'file'`."""
    parts = sql.split("'")
    return [quoted for before, quoted in zip(parts[::2], parts[1::2]) if before.lower().split()[-1:] == ["to"]]
