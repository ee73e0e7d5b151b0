"""Decides what a call may change, and what its result may share objects with."""

from __future__ import annotations

import ast
import builtins
import re

from . import libraries
from .statement import StatementReader


class CallReader(StatementReader):
    def _visit_call(self, node: ast.Call) -> set[str]:
        return _analyse_call(self, node)


def _analyse_call(reader: StatementReader, call: ast.Call) -> set[str]:
    flow, effects = reader.flow, reader.effects
    effects.calls = True
    name = call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")
    effects.seeds |= "seed" in name or name in ("setstate", "set_state")
    if isinstance(call.func, ast.Attribute) and getattr(call.func.value, "id", "") == "__magics__":
        return _analyse_magic(reader, name, call)
    owners = reader.visit(call.func)
    expressions = [*call.args, *(keyword.value for keyword in call.keywords)]
    arguments = reader.visit_all(expressions)
    everything = owners | arguments

    # The user's own functions are read rather than guessed at, whether they are called here or passed on.
    code = {node for source in everything for node in flow.code.get(source, ())}
    code.update(node for node in expressions if isinstance(node, ast.Lambda))
    returned = reader.enter(code, everything)
    users = bool(owners) and all(owner in flow.code and flow.kind(owner)[1] == "__main__" for owner in owners)
    if isinstance(call.func, ast.Attribute):
        # `self.rows.append(row)` is a call on the user's object, but not of the user's code.
        users &= name not in libraries.CONTAINER_CHANGERS and any(getattr(node, "name", "") == name for node in code)
    if users or name in libraries.READERS or name.startswith(libraries.READER_PREFIXES):
        effects.file_arguments += [] if isinstance(call.func, ast.Name) and name == "open" else expressions
    if name in libraries.STRING_EVALUATORS:
        _use_names_in_strings(reader, expressions)
    if name == "delegate":
        _use_names_in_strings(reader, [keyword.value for keyword in call.keywords if keyword.arg == "share"])
    if users:
        return everything | returned
    if isinstance(call.func, ast.Name) and not owners and hasattr(builtins, name):
        effects.opaque |= name == "vars" and not call.args
        if name in libraries.PURE_BUILTINS:
            return set()

    for keyword in call.keywords:
        if keyword.arg == "out":
            reader.change(reader.visit(keyword.value))
    changed = {owner for owner in owners if _changes_owner(reader, owner, name, call)}
    trusted = all(flow.kind(owner)[1] in libraries.KNOWN_PACKAGES for owner in owners)
    given = {source for source in arguments if flow.kind(source)[0] not in ("value", "library")}
    if not trusted or name in libraries.ARGUMENT_CHANGERS:
        reader.change(given)
    else:
        reader.change({source for source in given if flow.kind(source)[0] == "object" and source not in flow.code})
    reader.change(changed)
    reader.links += [(owner, _kept_by(reader, owner, given)) for owner in changed]

    if any(flow.kind(owner)[0] == "table" or flow.kind(owner)[1] in ("pandas", "polars") for owner in owners):
        views = name in libraries.VIEWS or name in ("DataFrame", "Series")
        return {source for source in everything if views or flow.kind(source)[0] != "table"} | returned
    return everything | returned


def _analyse_magic(reader: StatementReader, name: str, call: ast.Call) -> set[str]:
    """A magic's arguments are text, which may name any variable."""
    _use_names_in_strings(reader, call.args)
    reader.effects.opaque |= name in ("run", "timeit", "cell_timeit", "reset")
    reader.effects.native |= name in ("run", "timeit", "cell_timeit")
    if name in ("cd", "env", "config", "matplotlib"):
        reader.changed.add("@settings")
    return set()


def _changes_owner(reader: StatementReader, owner: str, method: str, call: ast.Call) -> bool:
    kind, package = reader.flow.kind(owner)
    if kind == "library":
        if package not in libraries.KNOWN_PACKAGES:
            reader.changed.add("@" + package)
        # `sys.path.insert`, `plt.rcParams.update`; `os.remove` and `np.append` are not of this kind.
        nested = isinstance(call.func, ast.Attribute) and not isinstance(call.func.value, (ast.Name, ast.Call))
        direct = not any(isinstance(node, ast.Call) for node in ast.walk(call.func))
        setter = method in libraries.SETTERS or method == "set" or method.startswith(libraries.SETTER_PREFIXES)
        return direct and (setter or (nested and method in libraries.CONTAINER_CHANGERS))
    if any(keyword.arg == "inplace" for keyword in call.keywords):
        return True
    if kind == "table":
        return method in libraries.TABLE_CHANGERS and not (package == "polars" and method == "sort")
    if kind == "container":
        return method not in libraries.CONTAINER_READERS
    if kind == "value":
        return method in libraries.CONTAINER_CHANGERS
    return package != "assay_worker"


def _kept_by(reader: StatementReader, owner: str, given: set[str]) -> set[str]:
    """A table copies what it is given, and drawing on a figure never changes the data in it."""
    kind, package = reader.flow.kind(owner)
    if kind == "table":
        return set()
    if package in libraries.NATIVE_PACKAGES:
        return {source for source in given if reader.flow.kind(source)[0] == "object"}
    return given


def _use_names_in_strings(reader: StatementReader, expressions: list[ast.expr]) -> None:
    namespace = reader.flow.namespace
    for node in (node for expression in expressions for node in ast.walk(expression)):
        value = namespace.get(node.id) if isinstance(node, ast.Name) else getattr(node, "value", None)
        for text in value if type(value) is list else [value]:
            words = re.findall(r"[\w\x80-\U0010ffff]+", text[:100_000]) if type(text) is str else []
            for word in namespace.keys() & words:
                reader.use(word)
