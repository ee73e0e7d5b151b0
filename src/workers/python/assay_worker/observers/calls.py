"""Decides what a call may change, and what its result may share objects with."""

from __future__ import annotations

import ast
import builtins
from types import FunctionType

from . import libraries
from .caches import keeps_only_results
from .effects import Effects
from .evaluated import use_names_in_arguments
from .statement import StatementReader
from .syntax import SyntaxReader
from .trees import walk

MAX_MODULE_DEPTH = 4
_FIXED = ("value", "library")


class CallReader(SyntaxReader):
    def _visit_call(self, node: ast.Call) -> set[str]:
        return _analyse_call(self, node)


def _analyse_call(reader: StatementReader, call: ast.Call) -> set[str]:
    flow, effects = reader.flow, reader.effects
    name = call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")
    effects.called.add(name)
    effects.branches |= name in ("apply", "map")
    effects.file_facts |= name in libraries.FILE_FACTS and not reader.printing
    if isinstance(call.func, ast.Attribute) and getattr(call.func.value, "id", "") == "__magics__":
        return _analyse_magic(reader, name, call)
    if (entries := _analyse_cached_call(reader, call)) is not None:
        return entries
    owners = reader.visit(call.func)
    expressions = [*call.args, *(keyword.value for keyword in call.keywords)]
    was_printing, reader.printing = reader.printing, reader.printing or (name == "print" and not _has_file(call))
    each = [reader.visit(expression) for expression in expressions]
    arguments = {source for sources in each for source in sources}
    reader.printing = was_printing
    everything = {owner for owner in owners if not _keeps_to_itself(*flow.kind(owner))} | arguments

    # The user's own functions are read rather than guessed at, whether they are called here or passed on.
    function = reader.plain_function(name) if isinstance(call.func, ast.Name) and _is_spelled_out(call) else None
    code = {node for source in (arguments if function else everything) for node in flow.code.get(source, ())}
    code.update(node for node in expressions if isinstance(node, ast.Lambda))
    returned = reader.enter(code, arguments if function else everything)
    if function:
        effects.file_arguments += expressions
        return arguments | returned | reader.call(function, *_by_parameter(call, each))
    users = bool(owners) and all(owner in flow.code and flow.kind(owner)[1] == "__main__" for owner in owners)
    if isinstance(call.func, ast.Attribute):
        # `self.rows.append(row)` is a call on the user's object, but not of the user's code.
        users &= name not in libraries.CONTAINER_CHANGERS and any(getattr(node, "name", "") == name for node in code)
    if users or name in libraries.READERS or name.startswith(libraries.READER_PREFIXES):
        effects.file_arguments += [] if isinstance(call.func, ast.Name) and name == "open" else expressions
    if name in libraries.STRING_EVALUATORS:
        use_names_in_arguments(reader, expressions)
    if name in libraries.SQL_RUNNERS or name.startswith(("read_sql", "read_database")):
        effects.sql_arguments += expressions[:1]
    if name == "run_path" and call.args:
        effects.scripts.append(str(getattr(call.args[0], "value", None) or reader.resolve(call.args[0])))
    if name == "exec_module":
        reader.changed |= arguments
    if name == "to_sql":
        effects.table_writers.append(call)
    if name == "delegate":
        use_names_in_arguments(reader, [keyword.value for keyword in call.keywords if keyword.arg == "share"])
    if users or _follow_into_module(reader, call, each):
        return everything | returned
    for source in everything if flow.modules else ():
        reader.changed |= {module.state for module in reader.modules_of(flow.kind(source)[1]) if module.has_state}
    if isinstance(call.func, ast.Name) and not owners and hasattr(builtins, name):
        effects.opaque |= name == "vars" and not call.args
        if name in libraries.PURE_BUILTINS and not _has_file(call):
            return set()

    changed = {owner for owner in owners if _changes_owner(reader, owner, name, call)}
    reader.note_setting(changed, call.func)
    changed |= _changed_arguments(reader, name, call, each)
    trusted = all(flow.kind(owner)[1] in libraries.KNOWN_PACKAGES for owner in owners)
    given = {source for source in arguments if flow.kind(source)[0] not in _FIXED}
    if not trusted or name in libraries.ARGUMENT_CHANGERS or _may_overwrite(reader, owners, call):
        reader.change(given)
    else:
        reader.change({source for source in given if flow.kind(source)[0] == "object" and source not in flow.code})
    reader.change(changed)
    reader.links += [(owner, _kept_by(reader, owner, given)) for owner in changed]

    if any(flow.kind(owner)[0] == "table" or flow.kind(owner)[1] in ("pandas", "polars") for owner in owners):
        views = name in libraries.VIEWS or name in ("DataFrame", "Series")
        return {source for source in everything if views or flow.kind(source)[0] != "table"} | returned
    return everything | returned


def _analyse_cached_call(reader: StatementReader, call: ast.Call) -> set[str] | None:
    """None unless it calls, or clears, a cached function that a cell defined."""
    flow = reader.flow
    clears = isinstance(call.func, ast.Attribute) and call.func.attr == "cache_clear" and reader.is_certain
    callee = getattr(call.func, "value", call.func) if clears else call.func
    function = reader.resolve(callee)
    if not isinstance(callee, ast.Name) or not keeps_only_results(function, callee.id) or callee.id not in flow.code:
        return None
    reader.used.add(callee.id)
    if clears:
        reader.certain |= flow.caches.entries(function)
        return set()
    expressions = [*call.args, *(keyword.value for keyword in call.keywords)]
    arguments = reader.visit_all(expressions)
    stored, entries = flow.caches.entry(function, _cache_key(reader, call, expressions))
    reader.used |= entries
    reader.changed.add(stored)
    reader.effects.file_arguments += expressions
    return arguments | entries | reader.enter(flow.code[callee.id], arguments)


def _cache_key(reader: StatementReader, call: ast.Call, expressions: list[ast.expr]) -> object:
    """None unless the value of each argument is known."""
    values = []
    for node in expressions:
        known = isinstance(node, ast.Name) and reader.is_certain and not reader.flow.is_rebound(node.id)
        value = node.value if isinstance(node, ast.Constant) else reader.resolve(node) if known else ...
        if libraries.kind_of(value)[0] != "value":
            return None
        values.append(value)
    return *values, tuple(keyword.arg for keyword in call.keywords)


def _changed_arguments(reader: StatementReader, name: str, call: ast.Call, each: list[set[str]]) -> set[str]:
    """The sources of an output array, of `rows` in `map(rows.append, new)`, and of `d` in `dict.update(d)`."""
    positional, named = _by_parameter(call, each)
    changed = [named[keyword] for keyword in ("out", "output") if keyword in named]
    if "numpy" in reader.effects.packages:
        function = reader.resolve(call.func)
        if type(function).__name__ == "ufunc":
            changed += positional[getattr(function, "nin", 0) :]
        elif function is not None and name in libraries.OUTPUT_POSITIONS:
            changed += positional[libraries.OUTPUT_POSITIONS[name] :]
    for node, sources in zip([*call.args, *(keyword.value for keyword in call.keywords)], each):
        if isinstance(node, ast.Attribute) and node.attr in libraries.CONTAINER_CHANGERS:
            changed.append({source for source in sources if reader.flow.kind(source)[0] == "container"})
    if isinstance(call.func, ast.Attribute) and name in libraries.CONTAINER_CHANGERS:
        owner = reader.resolve(call.func.value)
        if isinstance(vars(builtins).get(getattr(call.func.value, "id", "")) if owner is None else owner, type):
            changed += positional[:1]
    return {source for sources in changed for source in sources if reader.flow.kind(source)[0] not in _FIXED}


def _may_overwrite(reader: StatementReader, owners: set[str], call: ast.Call) -> bool:
    """Whether a function or an estimator has been told that it need not copy its data."""
    estimators = (reader.flow.namespace.get(owner) for owner in owners if reader.flow.kind(owner)[1] == "sklearn")
    if any(getattr(estimator, "__dict__", {}).get("copy") is False for estimator in estimators):
        return True
    for keyword in (*call.keywords, *getattr(getattr(call.func, "value", None), "keywords", ())):
        name, value = keyword.arg or "", getattr(keyword.value, "value", None)
        if (name == "copy" and value is False) or (name.startswith("overwrite_") and value is not False):
            return True
    return False


def _keeps_to_itself(kind: str, package: str) -> bool:
    return kind == "library" and package in libraries.FRESH_RESULTS


def _is_spelled_out(call: ast.Call) -> bool:
    """Whether it has no `*arguments` or `**keywords`."""
    return not any(isinstance(node, ast.Starred) for node in call.args) and all(item.arg for item in call.keywords)


def _by_parameter(call: ast.Call, each: list[set[str]]) -> tuple[list[set[str]], dict[str, set[str]]]:
    count = len(call.args)
    return each[:count], {keyword.arg or "": sources for keyword, sources in zip(call.keywords, each[count:])}


def _has_file(call: ast.Call) -> bool:
    return any(keyword.arg == "file" for keyword in call.keywords)


def _follow_into_module(reader: StatementReader, call: ast.Call, each: list[set[str]]) -> bool:
    """Reads a function of one of the user's modules, for what it changes. False for any other call."""
    flow = reader.flow
    arguments = {source for sources in each for source in sources}
    function = reader.resolve(call.func) if flow.modules else None
    module = flow.modules.get(function.__module__) if isinstance(function, FunctionType) else None
    definition = module and module.source.functions.get(getattr(function, "__qualname__", ""))
    if not module or not definition or flow.depth >= MAX_MODULE_DEPTH or not arguments <= flow.namespace.keys():
        return False
    given = {f"<{name}>": name for name in arguments}
    inner = CallReader(flow.inside(module, {key: flow.namespace[name] for key, name in given.items()}), Effects())
    if _is_spelled_out(call) and inner.plain_function(definition.name):
        inner.call(definition, *_by_parameter(call, [{f"<{name}>" for name in sources} for sources in each]))
    else:
        inner.enter([definition], {*given, definition.name})
    touched = inner.changed | inner.bound
    changed = {given[key] for key in touched & given.keys()}
    reader.change(changed)
    reader.links += [(name, arguments) for name in changed if flow.kind(name)[0] != "table"]
    reader.changed |= {name if name[0] == "@" else module.state for name in touched - given.keys()}
    reader.used |= {name for name in inner.used if name[0] == "@"}
    if inner.effects.opaque:
        reader.changed.add(module.state)
    reader.effects.called |= inner.effects.called
    reader.effects.file_facts |= inner.effects.file_facts
    reader.effects.module_calls += [(module, definition), *inner.effects.module_calls]
    reader.effects.branches |= inner.effects.branches
    reader.effects.configures |= inner.effects.configures
    return True


def _analyse_magic(reader: StatementReader, name: str, call: ast.Call) -> set[str]:
    """A magic's arguments are text, which may name any variable."""
    from .scripts import read_script

    followed = name == "run" and read_script(reader, getattr(call.args[0], "value", ""))
    if not followed or any(mark in getattr(call.args[0], "value", "") for mark in "{$"):
        use_names_in_arguments(reader, call.args)
    reader.effects.opaque |= name in ("run", "timeit", "cell_timeit", "reset") and not followed
    reader.effects.native |= name in ("run", "timeit", "cell_timeit")
    if name in ("cd", "env", "config", "matplotlib"):
        reader.changed.add("@settings")
    return set()


def _changes_owner(reader: StatementReader, owner: str, method: str, call: ast.Call) -> bool:
    kind, package = reader.flow.kind(owner)
    if kind == "library":
        own = bool(reader.modules_of(package))
        if package not in libraries.KNOWN_PACKAGES and not own and not libraries.keeps_no_state(package, method):
            reader.changed.add("@" + package)
        # `sys.path.insert`, `plt.rcParams.update`; `os.remove` and `np.append` are not of this kind.
        nested = isinstance(call.func, ast.Attribute) and not isinstance(call.func.value, (ast.Name, ast.Call))
        direct = not any(isinstance(node, ast.Call) for node in walk(call.func))
        return direct and (libraries.is_setter(method) or (nested and method in libraries.CONTAINER_CHANGERS))
    if any(keyword.arg in ("inplace", "in_place") for keyword in call.keywords):
        return True
    if kind == "table":
        if _is_on_item(call) and method in (*libraries.CONTAINER_CHANGERS, "fit", "partial_fit"):
            return method in libraries.TABLE_CHANGERS or libraries.has_object_column(reader.flow.namespace.get(owner))
        return method in libraries.TABLE_CHANGERS and not (package == "polars" and method == "sort")
    if kind == "container":
        return method not in libraries.CONTAINER_READERS
    if kind == "value":
        return method in libraries.CONTAINER_CHANGERS
    return package != "assay_worker" and not (
        package in libraries.NATIVE_PACKAGES and method in libraries.OBJECT_READERS
    )


def _is_on_item(call: ast.Call) -> bool:
    """As in `df["tags"][0].add(tag)` and `df.at[0, "model"].fit(x)`."""
    item = getattr(call.func, "value", None)
    return isinstance(item, ast.Subscript) and isinstance(item.value, (ast.Subscript, ast.Attribute))


def _kept_by(reader: StatementReader, owner: str, given: set[str]) -> set[str]:
    """A table or a file copies what it is given, and drawing on a figure never changes the data in it."""
    kind, package = reader.flow.kind(owner)
    if kind == "table" or package in ("io", "csv"):
        return set()
    if package in libraries.NATIVE_PACKAGES:
        return {source for source in given if reader.flow.kind(source)[0] == "object"}
    return given
