"""Recognizes values by their real type. `isinstance` would not do: it runs a proxy's `__class__` property."""

from __future__ import annotations

import sys
import types
from typing import Any

_MRO: Any = vars(type)["__mro__"]
_NAMES: Any = vars(type)["__dict__"]
_NAME: Any = vars(type)["__name__"]


def is_of(value: Any, *classes: type) -> bool:
    return any(base is cls for base in bases_of(type(value)) for cls in classes)


def is_module(value: Any) -> bool:
    return is_of(value, types.ModuleType)


def library_class(value: Any, module: str, *names: str) -> Any:
    """The named class of a library that `value` is an instance of, else None. Imports nothing."""
    members = getattr(sys.modules.get(module), "__dict__", {})
    return next((members[name] for name in names if name in members and is_of(value, members[name])), None)


def plain_frame(value: Any) -> Any:
    """A pandas, polars or NumPy value, as its library's own class and so free of overrides; else None."""
    if cls := library_class(value, "pandas", "DataFrame", "Series"):
        if type(value) is cls:
            return value
        plain = object.__new__(cls)
        vars(plain).update(own_fields(value))
        return plain
    if cls := library_class(value, "numpy", "ndarray"):
        masked = library_class(value, "numpy.ma", "MaskedArray")
        return value if type(value) is cls or type(value) is masked else cls.view(value, cls)
    return value if type(value) is library_class(value, "polars", "DataFrame", "Series") else None


def library_of(value: Any) -> str:
    return module_of(type(value)).partition(".")[0]


def module_of(cls: type) -> str:
    module = vars(type)["__module__"].__get__(cls)
    return module if type(module) is str else ""


def name_of(cls: type) -> str:
    return str(_NAME.__get__(cls))


def bases_of(cls: type) -> tuple[type, ...]:
    return tuple(_MRO.__get__(cls))


def class_fields(cls: type) -> dict[str, Any]:
    """What the class and its bases define, as stored."""
    fields: dict[str, Any] = {}
    for base in reversed(bases_of(cls)):
        fields.update(_NAMES.__get__(base))
    return fields


def own_fields(value: Any) -> dict[str, Any]:
    """The attributes that are stored in the object itself: in its `__dict__` and in its slots."""
    fields: dict[str, Any] = {}
    for name, descriptor in class_fields(type(value)).items():
        kind = type(descriptor)
        try:
            if name == "__dict__" and (kind is types.GetSetDescriptorType or kind is types.MemberDescriptorType):
                stored = descriptor.__get__(value)
                fields.update(dict.copy(stored) if is_of(stored, dict) else {})
            elif kind is types.MemberDescriptorType and not name.startswith("__"):
                fields[name] = descriptor.__get__(value)
        except (AttributeError, TypeError):
            continue  # An empty slot.
    return {name: field for name, field in fields.items() if type(name) is str}
