"""Finds the value of an expression by reading what is stored. Where code would have to run, it gives up."""

from __future__ import annotations

import ast
import builtins
import types
from itertools import islice
from typing import Any

from ..values.contents import container_class
from ..values.kinds import class_fields, is_of, library_class, library_of, name_of, own_fields, plain_frame

_LABELS = 10_000
_METHODS = (types.FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)
# Properties of the data libraries that only hand out what is there.
_SAFE_PROPERTIES = ("columns", "index", "shape", "dtype", "dtypes", "loc", "iloc", "dt", "cat", "str", "list", "struct")


class UnknownError(Exception):
    """The value cannot be had without running something."""


class Method:
    """A function, found through an instance."""

    def __init__(self, function: Any) -> None:
        self.function = function


class Instance:
    """Some instance of a class, where making the real one would cost time."""

    def __init__(self, cls: type) -> None:
        self.cls = cls


def resolve(expression: str, namespace: dict[str, Any]) -> Any:
    try:
        tree = ast.parse(f"({expression})", mode="eval")
        return _value(tree.body, namespace)
    except Exception as error:
        raise UnknownError from error


def members(value: Any) -> dict[str, Any]:
    """Attributes as they are stored: a property is the property itself."""
    if type(value) is Instance:
        return class_fields(value.cls)
    if is_of(value, type):
        return class_fields(value)
    return {**class_fields(type(value)), **own_fields(value)}


def keys_of(value: Any) -> list[str]:
    """The names of a frame's columns, or the keys of a dictionary."""
    frame = plain_frame(value)
    if is_of(value, dict):
        keys = list(islice(dict.keys(value), _LABELS))
    elif frame is None:
        keys = []
    elif library_of(frame) == "numpy":
        keys = list(frame.dtype.names or ())
    else:
        keys = list(frame.columns[:_LABELS]) if len(frame.shape) == 2 else []
    return list(dict.fromkeys(key for key in keys if type(key) is str))


def is_computed(stored: Any) -> bool:
    return "__get__" in class_fields(type(stored)) and not is_of(stored, staticmethod, classmethod, *_METHODS)


def _value(node: ast.expr, namespace: dict[str, Any]) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return namespace[node.id] if node.id in namespace else vars(builtins)[node.id]
    if isinstance(node, ast.Attribute):
        return _attribute(_value(node.value, namespace), node.attr)
    if isinstance(node, ast.Subscript):
        return _item(_value(node.value, namespace), ast.literal_eval(node.slice))
    if isinstance(node, (ast.List, ast.Dict, ast.Tuple)):
        return ast.literal_eval(node)
    raise UnknownError


def _attribute(value: Any, name: str) -> Any:
    is_class = is_of(value, type)
    if not is_class and type(value) is not Instance and name in (stored := own_fields(value)):
        return stored[name]
    found = members(value)
    if name not in found:
        return _item(value, name) if library_class(value, "pandas", "DataFrame") else found[name]
    member = found[name]
    if is_of(member, staticmethod):
        return member.__func__
    if is_of(member, classmethod):
        return Method(member.__func__)
    if is_of(member, *_METHODS):
        return member if is_class else Method(member)
    if name_of(type(member)) == "_tuplegetter" and is_of(value, tuple):
        return member.__get__(value)
    frame = plain_frame(value)
    if frame is not None and name in _SAFE_PROPERTIES and class_fields(type(frame)).get(name) is member:
        if name == "str" and library_of(frame) == "pandas":
            return Instance(type(frame).str)  # The real accessor scans the whole column.
        return getattr(frame, name)
    return member


def _item(value: Any, key: Any) -> Any:
    frame = plain_frame(value)
    if frame is not None and type(key) is str and key in keys_of(frame):
        return frame[key]
    cls = container_class(value)
    if is_of(value, dict):
        # Not __getitem__, which would call __missing__ and add the key to a defaultdict.
        return dict.get(value, key) if dict.__contains__(value, key) else {}[key]
    if cls in (list, tuple) and type(key) is int:
        return cls.__getitem__(value, key)
    raise UnknownError
