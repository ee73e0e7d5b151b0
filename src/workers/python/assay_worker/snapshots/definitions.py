"""Pickles by value what cannot be imported: the functions and classes that cells define, and their pieces."""

from __future__ import annotations

import abc
import enum
import functools
import gc
import importlib
import sys
import types
import typing
from typing import Any

Reduction = tuple[Any, ...]

_FUNCTION_FIELDS = ("__defaults__", "__kwdefaults__", "__doc__", "__module__", "__qualname__")
# What a class needs as it is made. Everything else is set afterwards, so that it may refer to the class.
_CLASS_BODY = ("__module__", "__doc__", "__slots__", "__orig_bases__")
_MADE_WITH_CLASS = ("__dict__", "__weakref__", "_abc_impl", *_CLASS_BODY)
# From Python 3.14 on, these compute annotations. They hold a class's whole inside, so their results are saved.
_LAZY_ANNOTATIONS = ("__annotate__", "__annotate_func__", "__annotations_cache__")
_CACHED_FUNCTION: type = type(functools.lru_cache(len))
_DICTIONARY_VIEWS: dict[type, Any] = {type(view({})): view for view in (dict.keys, dict.values, dict.items)}
_HEAP_TYPE_FLAG = 1 << 9


def is_importable(definition: Any) -> bool:
    """Whether another kernel finds this very function or class under its module and name."""
    module_name = getattr(definition, "__module__", None)
    if module_name == "__main__" or not isinstance(module_name, str):
        return False
    found: Any = sys.modules.get(module_name)
    for name in getattr(definition, "__qualname__", getattr(definition, "__name__", "")).split("."):
        found = getattr(found, name, None)
    return found is definition


def globals_used(code: types.CodeType) -> set[str]:
    import dis

    names = {step.argval for step in dis.get_instructions(code) if step.opname.endswith(("_GLOBAL", "LOAD_NAME"))}
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            names |= globals_used(constant)
    return names


def reduce_function(function: types.FunctionType, namespace: dict[str, Any]) -> Reduction:
    if function.__globals__ is vars(functools) and "registry" in vars(function):
        overloads = dict(vars(function)["registry"])
        return functools.singledispatch, (overloads[object],), overloads, None, None, _fill_overloads
    scope: Any = function.__globals__
    borrowed = {}
    if scope is not namespace:
        module = sys.modules.get(scope.get("__name__"))
        if module is not None and vars(module) is scope:
            scope = module
        else:
            borrowed = {name: scope[name] for name in sorted(globals_used(function.__code__)) if name in scope}
            scope = {}
    fields = {name: getattr(function, name) for name in _FUNCTION_FIELDS}
    fields["__annotations__"] = _annotations_of(function)
    if getattr(function, "__type_params__", ()):
        fields["__type_params__"] = function.__type_params__  # type: ignore[attr-defined, unused-ignore]
    arguments = (function.__code__, scope, function.__name__, function.__closure__)
    return _make_function, arguments, ({**fields, **vars(function)}, borrowed), None, None, _fill_function


def reduce_class(cls: type) -> Reduction | None:
    if not cls.__flags__ & _HEAP_TYPE_FLAG:
        return next(((getattr, (types, name)) for name in types.__all__ if getattr(types, name) is cls), None)
    body = {name: vars(cls)[name] for name in _CLASS_BODY if name in vars(cls)}
    body["__qualname__"] = cls.__qualname__
    attributes = {
        name: value
        for name, value in vars(cls).items()
        if name not in _MADE_WITH_CLASS + _LAZY_ANNOTATIONS and not isinstance(value, types.MemberDescriptorType)
    }
    if not vars(cls).keys().isdisjoint(_LAZY_ANNOTATIONS):
        attributes["__annotations__"] = _annotations_of(cls)
    if isinstance(cls, enum.EnumMeta):
        return _reduce_enum(cls, body, attributes)
    return _make_class, (type(cls), cls.__name__, cls.__bases__, body), attributes, None, None, _fill_class


def reduce_piece(value: Any) -> Reduction | None:
    """Reduces the things in functions and classes that pickle refuses, or would look up in `__main__`."""
    kind = type(value)
    if kind is types.CellType:
        try:
            return _make_cell, (), {"cell_contents": value.cell_contents}, None, None, _set_attributes
        except ValueError:
            return _make_cell, ()
    if kind is property:
        return property, (value.fget, value.fset, value.fdel, value.__doc__)
    if kind is classmethod or kind is staticmethod:
        return kind, (value.__func__,)
    if kind is types.MethodType and value.__func__.__class__ is types.FunctionType:
        return None if is_importable(value.__func__) else (types.MethodType, (value.__func__, value.__self__))
    if kind is types.MappingProxyType:
        return types.MappingProxyType, (dict(value),)
    if kind is functools.cached_property:
        return kind, (value.func,), {"attrname": value.attrname}
    if kind is _CACHED_FUNCTION and not is_importable(value):
        return _make_cached_function, (value.__wrapped__, value.cache_parameters())
    if kind is typing.TypeVar and not is_importable(value):
        options = {"bound": value.__bound__, "covariant": value.__covariant__, "contravariant": value.__contravariant__}
        return functools.partial(typing.TypeVar, value.__name__, *value.__constraints__, **options), ()
    if kind is getattr(typing, "TypeAliasType", None) and not is_importable(value):
        return functools.partial(kind, type_params=value.__type_params__), (value.__name__, value.__value__)
    if kind.__name__ == "NewType" and kind.__module__ == "typing" and not is_importable(value):
        return kind, (value.__name__, value.__supertype__)
    if kind.__name__ == "ForwardRef" and kind.__module__ in ("typing", "annotationlib"):
        return kind, (value.__forward_arg__,)
    if kind in _DICTIONARY_VIEWS:
        return _DICTIONARY_VIEWS[kind], (gc.get_referents(value)[0],)
    if kind.__module__ == "dataclasses":
        # Its markers, such as MISSING, are compared by identity.
        module = sys.modules["dataclasses"]
        return next(((getattr, (module, name)) for name, marker in vars(module).items() if marker is value), None)
    return None


def _annotations_of(definition: Any) -> dict[str, Any]:
    try:
        return dict(definition.__annotations__)
    except NameError:  # A lazy annotation may name what does not exist. Its text serves as well.
        library = importlib.import_module("annotationlib")
        return dict(library.get_annotations(definition, format=library.Format.STRING))


def _reduce_enum(cls: Any, body: dict[str, Any], attributes: dict[str, Any]) -> Reduction:
    members = cls.__members__
    values = {name: member._value_ for name, member in members.items()}
    own = {
        name: value
        for name, value in attributes.items()
        if name not in members and not _is_enum_machinery(name) and not isinstance(value, types.WrapperDescriptorType)
    }
    member_fields = {
        name: {field: value for field, value in vars(member).items() if not field.endswith("_")}
        for name, member in members.items()
    }
    return _make_enum, (cls.__name__, cls.__bases__, {**body, **values}), (own, member_fields), None, None, _fill_enum


def _is_enum_machinery(name: str) -> bool:
    if name.startswith("__"):
        return name in ("__new__", "__new_member__")
    return name.startswith("_") and name.endswith("_") and name != "_missing_"


def _make_function(code: types.CodeType, scope: Any, name: str, closure: Any) -> types.FunctionType:
    names = vars(scope) if isinstance(scope, types.ModuleType) else scope
    names.setdefault("__builtins__", __builtins__)
    return types.FunctionType(code, names, name, None, closure)


def _fill_function(function: types.FunctionType, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    _set_attributes(function, state[0])
    function.__globals__.update(state[1])


def _fill_overloads(function: Any, overloads: dict[type, Any]) -> None:
    for cls, overload in overloads.items():
        function.register(cls, overload)


def _make_cell() -> Any:
    return types.CellType()


def _make_cached_function(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _make_class(metaclass: Any, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
    # The metaclass has done its work already: the results are among the attributes.
    maker: Any = abc.ABCMeta if issubclass(metaclass, abc.ABCMeta) else type
    return maker.__new__(metaclass, name, bases, body)


def _fill_class(cls: type, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        type.__setattr__(cls, name, value)


def _make_enum(name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
    def fill(names: dict[str, Any]) -> None:
        # An enum's namespace finds its members in __setitem__, which update() passes by in Python 3.9.
        for key, value in body.items():
            names[key] = value

    return types.new_class(name, bases, exec_body=fill)


def _fill_enum(cls: Any, state: tuple[dict[str, Any], dict[str, dict[str, Any]]]) -> None:
    _fill_class(cls, state[0])
    for name, fields in state[1].items():
        vars(cls[name]).update(fields)


def _set_attributes(target: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)
