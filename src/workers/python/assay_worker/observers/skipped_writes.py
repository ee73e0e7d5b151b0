"""The files that a statement left alone, and that it would write over if its data took it down another branch."""

from __future__ import annotations

import ast
import glob
import os
import re
from collections.abc import Callable, Iterator
from itertools import islice

from . import sql
from .accesses import Accesses
from .effects import Effects
from .files import is_path
from .native_files import reachable
from .statement import CHOICES
from .string_values import StringValues
from .trees import walk

_MAX_PATHS = 200
_COMMANDS = ("run", "system", "call", "check_call", "Popen", "shell")
_OUTPUT_OF_COMMAND = re.compile(r"""(?:>\s*|\s-o\s+|\s--out\w*[=\s]+)['"]?([^\s'";|&>]+)""")
_OPENERS = ("open", "File")
_WRITERS = ("to_", "write", "save", "sink_", "dump", "export", "imwrite", "imsave", "remove", "unlink")
# These leave their first argument as it is.
_COPIERS = ("copy", "copy2", "copyfile", "move", "rename", "replace")


def skipped_by(
    effects: Effects, accesses: Accesses, nodes: Callable[[], list[ast.AST]], namespace: dict[str, object]
) -> list[str]:
    """The paths that a statement may or may not have written. `nodes` gives its code, and that of what it calls."""
    # SQL has its own branches: an update may match no row.
    edits = effects.table_writers or not all(map(sql.is_query, accesses.sql))
    paths = list(accesses.databases) if edits else []
    others = (*_COPIERS, *_OPENERS, *_COMMANDS)
    if not effects.branches or not any(name.startswith(_WRITERS) or name in others for name in effects.called):
        return paths
    code = nodes()
    for module, function in dict.fromkeys(effects.module_calls):
        helpers: dict[str, set[ast.AST]] = {name: {node} for name, node in module.source.functions.items()}
        code += reachable(ast.Module([function], []), helpers)
        namespace = {**module.namespace, **namespace}
    return [*paths, *islice(_named_paths(code, namespace), _MAX_PATHS)]


def _named_paths(nodes: list[ast.AST], namespace: dict[str, object]) -> Iterator[str]:
    chooses = any(isinstance(node, CHOICES) for node in nodes)
    # A parameter must not be taken for the variable of the same name.
    hidden = {node.arg for node in nodes if isinstance(node, ast.arg)}
    hidden -= {node.id for node in walk(nodes[0]) if isinstance(node, ast.Name)}
    variables = {name: value for name, value in namespace.copy().items() if name not in hidden}
    # Parameters go by their names, and a reader's `path` must not be taken for a writer's.
    strings = StringValues([node for node in nodes if not _is_reading(node)], variables)
    texts = (text for node in nodes if isinstance(node, ast.Call) for text in _texts_written_by(node, strings))
    for text in dict.fromkeys(filter(is_path, texts)):
        if "*" in text:
            # A name of which only the ending is known would fit every file of its kind.
            yield from glob.iglob(text) if chooses and text[0] != "*" else ()
        elif os.path.isfile(text):
            yield text
        elif os.path.splitext(text)[1]:
            # Later code may look for it, or list its folder.
            yield from filter(None, (text, os.path.dirname(text)))


def _texts_written_by(call: ast.Call, strings: StringValues) -> list[str]:
    name = _name_of(call)
    if name in _COMMANDS and call.args:
        return _OUTPUT_OF_COMMAND.findall(" ".join(strings.of(call.args[0])))
    return [text for target in _targets_of(name, call) for text in strings.of(target)]


def _targets_of(name: str, call: ast.Call) -> Iterator[ast.expr]:
    owner = [call.func.value] if isinstance(call.func, ast.Attribute) else []
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    if name in _OPENERS:
        if any(_is_writing_mode(getattr(node, "value", None)) for node in arguments):
            yield from (*owner, *arguments)
    elif name in _COPIERS:
        yield from arguments[-1:]
    elif name in ("write_text", "write_bytes", "unlink"):
        yield from owner + (arguments if name == "unlink" else [])
    elif name.startswith(_WRITERS) and name not in ("write", "writelines", "writerow", "writerows"):
        yield from arguments


def _name_of(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _is_reading(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and _name_of(node).startswith(("load", "read"))


def _is_writing_mode(value: object) -> bool:
    return isinstance(value, str) and set(value) <= set("rwaxbt+") and not set(value).isdisjoint("wa+")
