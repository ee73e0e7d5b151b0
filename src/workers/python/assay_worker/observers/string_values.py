"""The texts that an expression may stand for, with `*` for a part that is not known. None of the user's code runs."""

from __future__ import annotations

import ast

_MAX_ITEMS = 5000
_MAX_COMBINATIONS = 200
_MAX_TEXT = 100_000
_PATH_BUILDERS = ("join", "Path", "str", "fspath", "sorted", "list", "expanduser", "abspath")
_PATH_METHODS = ("glob", "rglob", "joinpath", "resolve", "absolute", "expanduser", "as_posix")


class StringValues:
    """`nodes` are those of a cell, its module first, and of the functions that it may call."""

    def __init__(self, nodes: list[ast.AST], namespace: dict[str, object]) -> None:
        self._namespace = namespace
        self._bindings: dict[str, list[ast.expr]] = {}
        self._names: dict[str, list[str]] = {}
        self._final = {node.value for node in getattr(nodes[0], "body", ()) if isinstance(node, ast.Assign)}
        functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            for name, value in _bound_by(node, functions):
                self._bindings.setdefault(name, []).append(value)

    def of(self, node: ast.AST) -> list[str]:
        if isinstance(node, ast.Constant):
            return _texts(node.value)
        if isinstance(node, ast.Name):
            return self._of_name(node.id)
        if isinstance(node, (ast.List, ast.Tuple)):
            return [text for element in node.elts for text in self.of(element)]
        if isinstance(node, ast.IfExp):
            return self.of(node.body) + self.of(node.orelse)
        if isinstance(node, ast.Subscript):
            return self._of_item(node)
        if isinstance(node, ast.JoinedStr):
            return self._joined(node.values, "")
        if isinstance(node, ast.FormattedValue) and node.format_spec is None:
            return self.of(node.value)
        if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Div)):
            return self._joined([node.left, node.right], "/" if isinstance(node.op, ast.Div) else "")
        return self._of_call(node) if isinstance(node, ast.Call) else []

    def _of_name(self, name: str) -> list[str]:
        if name not in self._names:
            # Stored first, for a name that is built from itself.
            now = self._names[name] = _texts(self._namespace.get(name))
            texts = list(now)
            for value in self._bindings.get(name, ()):
                values = self.of(value) or ["*"]
                # What a top-level assignment gave is in the namespace; a loop or a function has had other values.
                texts += [text for text in values if "*" not in text] if now and value in self._final else values
            self._names[name] = list(dict.fromkeys(texts))[:_MAX_ITEMS]
        return self._names[name]

    def _of_item(self, node: ast.Subscript) -> list[str]:
        owner = self._namespace.get(node.value.id) if isinstance(node.value, ast.Name) else None
        key = node.slice.value if isinstance(node.slice, ast.Constant) else None
        if type(owner) is dict and type(key) is str:
            return _texts(owner.get(key))
        if type(owner) is list and type(key) is int:
            return _texts(owner[key : key + 1])
        return []

    def _of_call(self, node: ast.Call) -> list[str]:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
        if isinstance(node.func, ast.Attribute) and name in _PATH_METHODS and self.of(node.func.value):
            depth = [ast.Constant("**")] if name == "rglob" else []
            return self._joined([node.func.value, *depth, *node.args], "/")
        return self._joined(node.args, "/") if name == "glob" or name in _PATH_BUILDERS else []

    def _joined(self, parts: list[ast.expr], separator: str) -> list[str]:
        texts = self.of(parts[0]) or ["*"] if parts else []
        for part in parts[1:]:
            ends = (self.of(part) or ["*"])[:_MAX_COMBINATIONS]
            texts = [
                (start + separator + end)[:_MAX_TEXT]
                for start in texts[: _MAX_COMBINATIONS // len(ends)]
                for end in ends
            ]
        return texts


def _bound_by(node: ast.AST, functions: dict[str, ast.FunctionDef]) -> list[tuple[str, ast.expr]]:
    """A loop's variable stands for all its items, and a parameter for the arguments of every call."""
    if isinstance(node, (ast.Assign, ast.For, ast.comprehension)):
        targets, value = (node.targets, node.value) if isinstance(node, ast.Assign) else ([node.target], node.iter)
        names = [name for target in targets for name in getattr(target, "elts", [target])]
        return [(name.id, value) for name in names if isinstance(name, ast.Name)]
    callee = getattr(node, "func", None)
    called = str(getattr(callee, "id", "") or getattr(callee, "attr", ""))
    if isinstance(node, ast.Call) and (function := functions.get(called)):
        by_position = [(parameter.arg, value) for parameter, value in zip(function.args.args, node.args)]
        return by_position + [(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg]
    return []


def _texts(value: object) -> list[str]:
    if type(value) is list or type(value) is tuple:
        return [text for item in value[:_MAX_ITEMS] if type(item) not in (list, tuple) for text in _texts(item)]
    if type(value) is str or type(value).__module__.startswith("pathlib"):
        return [str(value)[:_MAX_TEXT]]
    return [str(value)] if type(value) is int and value.bit_length() < 64 else []
