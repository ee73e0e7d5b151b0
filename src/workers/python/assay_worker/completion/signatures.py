"""Signatures and documentation, read from code objects. `inspect.signature` would run the user's properties."""

from __future__ import annotations

import inspect
import types
from collections.abc import Iterable
from typing import Any

from ..values.kinds import bases_of, class_fields, is_of, module_of, name_of, own_fields
from ..values.preview import preview, shorten
from .lookup import Instance, Method, is_computed

_DOCUMENTATION_CHARACTERS = 4000
_DEFAULT_CHARACTERS = 40
_WRAPPERS = 16
_BUILT_IN = (types.BuiltinFunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)


def parameters_of(value: Any) -> list[str] | None:
    """Each as it is written, such as `*rest` or `sep: str = ','`. None if `value` has no known signature."""
    function, bound = _function_of(value)
    try:
        if is_of(function, types.FunctionType):
            declared = vars(function).get("__signature__")
            signature = declared if type(declared) is inspect.Signature else inspect.signature(_bare(function))
        elif is_of(function, *_BUILT_IN) or (type(function) is type and module_of(function) == "builtins"):
            signature = inspect.signature(function)
        else:
            return None
    except (TypeError, ValueError, NameError):
        return None
    parameters = list(signature.parameters.values())
    if bound and parameters and parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL:
        del parameters[0]
    texts = [_parameter_text(parameter) for parameter in parameters]
    kinds = [parameter.kind for parameter in parameters]
    if inspect.Parameter.KEYWORD_ONLY in kinds and inspect.Parameter.VAR_POSITIONAL not in kinds:
        texts.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "*")
    return texts


def documentation_of(value: Any) -> str:
    target: Any = value.function if type(value) is Method else value.cls if type(value) is Instance else value
    if is_of(target, types.MethodType):
        target = target.__func__
    if type(target) in (types.FunctionType, property, types.GetSetDescriptorType, *_BUILT_IN):
        text = target.__doc__
    elif is_of(target, type):
        text = class_fields(target).get("__doc__")
    else:
        inherited = None if is_computed(target) else class_fields(type(target)).get("__doc__")
        text = own_fields(target).get("__doc__", inherited)
    return shorten(inspect.cleandoc(text), _DOCUMENTATION_CHARACTERS) if type(text) is str else ""


def _function_of(value: Any) -> tuple[Any, bool]:
    """What a call of `value` runs, and whether its first parameter is already filled."""
    bound = True
    if type(value) is Method:
        value = value.function
    elif is_of(value, types.MethodType):
        value = value.__func__
    elif is_of(value, type) and module_of(value) != "builtins":
        makers: Iterable[Any] = (
            class_fields(base).get(name) for base in bases_of(value) for name in ("__init__", "__new__")
        )
        functions = (maker.__func__ if is_of(maker, staticmethod) else maker for maker in makers)
        value = next((function for function in functions if is_of(function, types.FunctionType)), None)
    elif is_of(value, type, types.FunctionType, *_BUILT_IN) or "__wrapped__" in own_fields(value):
        bound = False
    else:
        value = class_fields(type(value)).get("__call__")
    for _ in range(_WRAPPERS):
        value = own_fields(value).get("__wrapped__", value)
    return value, bound


def _bare(function: types.FunctionType) -> types.FunctionType:
    """A copy without attributes, which `inspect` would follow."""
    bare = types.FunctionType(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    # From Python 3.14 on, reading the annotations runs their expressions.
    if getattr(function, "__annotate__", None) is None:
        bare.__annotations__ = function.__annotations__
    return bare


def _parameter_text(parameter: inspect.Parameter) -> str:
    stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}
    text = next((mark for kind, mark in stars.items() if kind is parameter.kind), "") + parameter.name
    annotation = parameter.annotation
    annotated = annotation is not parameter.empty and (type(annotation) is str or is_of(annotation, type))
    if annotated:
        text += f": {annotation if type(annotation) is str else name_of(annotation)}"
    if parameter.default is not parameter.empty:
        text += f"{' = ' if annotated else '='}{preview(parameter.default, _DEFAULT_CHARACTERS)}"
    return text
