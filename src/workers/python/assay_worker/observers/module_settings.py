"""The options that one of the user's modules sets as it loads. They act on code that never names the module."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import NamedTuple

from . import libraries
from .trees import name_of

# What a setting can reach, beside the name of a package. Any may reach what is written, drawn or shown.
ALL, RANDOM, VARIABLES, TEXT, UNKNOWN = "<all>", "<random>", "<variables>", "<text>", "<unknown>"
_SCOPES = {
    **dict.fromkeys(("chdir", "setlocale", "tzset"), ALL),
    **dict.fromkeys(("seed", "manual_seed", "set_state", "setstate"), RANDOM),
    **dict.fromkeys(("environ", "putenv"), VARIABLES),
    **dict.fromkeys(("display", "set_printoptions", "Config"), TEXT),
}
# These leave the results of other code as they were.
_HARMLESS = frozenset(
    (
        "print",
        "path",
        "warnings",
        "logging",
        "logger",
        "makedirs",
        "mkdir",
        "load_dotenv",
        "seterr",
        "chained_assignment",
    )
)
# The first argument of these says what is set, and not to what.
_SELECTORS = frozenset(("use", "set_option", "rc", "setdefault", "putenv"))


class Setting(NamedTuple):
    scope: str
    # The same for code that gives the same options other values.
    key: str


def settings_of(at_load: list[ast.AST], functions: dict[str, ast.FunctionDef], imports: dict[str, str]) -> set[Setting]:
    """`imports` has the full name of what each name was imported as."""
    nodes, unread = list(at_load), dict(functions)
    for node in nodes:
        if isinstance(node, ast.Call) and (function := unread.pop(getattr(node.func, "id", ""), None)):
            nodes += ast.walk(function)
    return set(filter(None, (_setting(node, imports) for node in nodes)))


def _setting(node: ast.AST, imports: dict[str, str]) -> Setting | None:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        root, *rest = _path(node.value.func)
        acts = (root in imports or not rest) and _HARMLESS.isdisjoint([root, *rest]) and rest != ["use"]
        return Setting(UNKNOWN, "") if acts else None
    if isinstance(node, ast.Call):
        path, name = _path(node.func), name_of(node.func)
        updates = len(path) > 1 and name in ("update", "setdefault")
        if not (updates or libraries.is_setter(name)) or (name == "use" and "style" not in path):
            return None
        first = _texts(node.args[:1]) if name in _SELECTORS else []
        keys = _texts(key for argument in node.args for key in getattr(argument, "keys", ()))
        path += [*first, *sorted(keys), *sorted(keyword.arg or "" for keyword in node.keywords)]
    elif isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
        path = _path(node)
    else:
        return None
    if path[0] not in imports:
        return None
    words = ".".join([imports[path[0]], *path[1:]]).split(".")
    if not _HARMLESS.isdisjoint(words):
        return None
    return Setting(next((_SCOPES[word] for word in words if word in _SCOPES), words[0]), ".".join(words))


def _path(node: ast.AST) -> list[str]:
    """`plt.rcParams["font.size"]` gives plt, rcParams and font.size."""
    if isinstance(node, ast.Call):
        return _path(node.func)
    if isinstance(node, ast.Subscript):
        return [*_path(node.value), *_texts([node.slice])]
    return [*_path(node.value), node.attr] if isinstance(node, ast.Attribute) else [name_of(node)]


def _texts(nodes: Iterable[ast.AST | None]) -> list[str]:
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
