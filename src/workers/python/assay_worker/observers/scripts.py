"""Reads the script that `%run` is given as if it stood in the cell."""

from __future__ import annotations

import ast
import shlex

from . import libraries
from .module_source import parse_file
from .statement import StatementReader, local_names

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def read_script(reader: StatementReader, arguments: str) -> bool:
    """False where it cannot be followed."""
    path = next(iter(shlex.split(arguments, posix=False)), "").strip("'\"")
    reader.effects.scripts.append(path)
    tree = parse_file(path) if path.endswith(".py") and reader.is_certain else None
    nodes = list(ast.walk(tree)) if tree else []
    if not tree or any(isinstance(node, ast.Global) for node in nodes):
        return False
    flow, used = reader.flow, set(reader.used)
    reader.visit_all(tree.body)
    # It starts with no variables of the kernel's.
    reader.used = used | {name for name in reader.used if name[0] == "@"}
    for name in reader.imported:
        if flow.kind(name) == ("library", flow.earlier_package(name)):
            reader.bound.discard(name)
    reader.imported &= reader.bound
    assignments = (node for node in tree.body if isinstance(node, ast.Assign))
    reader.certain |= {target.id for node in assignments for target in node.targets if isinstance(target, ast.Name)}
    reader.certain |= {node.name for node in tree.body if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
    # Its functions keep their own globals, even when a cell gives those names to something else.
    for definition in (node for node in tree.body if isinstance(node, _DEFINITIONS)):
        free = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)} - local_names(definition)
        kept = {name for name in free & reader.bound if libraries.kind_of(flow.namespace.get(name))[0] != "value"}
        reader.links.append((getattr(definition, "name", ""), kept))
    return True
