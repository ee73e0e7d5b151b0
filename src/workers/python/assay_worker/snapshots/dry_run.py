"""A dry run over variables: which can be saved, how large they are, and which must be saved together."""

from __future__ import annotations

import enum
import sys
import types
from typing import Any

from ..session import Session
from . import arrays, definitions
from .part_file import Buffer, Sink, flat_bytes
from .pickler import ATOMS, VariablePickler
from .watchdog import STALL_SECONDS, StalledError, run_unless_stalled

_REASON_CHARACTERS = 300
_LONG_TEXT = 1 << 10
# Two variables are not tied together by a constant of these libraries, such as a time zone or a dtype.
_CONSTANT_MODULES = (
    *("datetime", "zoneinfo", "pytz", "dateutil", "decimal", "pathlib", "typing", "re", "dataclasses"),
    *("pandas._libs.tslibs", "pandas._libs.missing", "pandas.api.typing", "polars.datatypes", "numpy.dtypes"),
)


class Measurement:
    def __init__(self) -> None:
        self.size = 0
        # Why the variable cannot be saved.
        self.reason: str | None = None
        # The global names that its functions read or set.
        self.uses: set[str] = set()
        # The top-level modules that loading it imports.
        self.modules: set[str] = set()
        # The variables, among those measured before it, with which it shares an object.
        self.shares_with: set[str] = set()


def measure(session: Session, variables: dict[str, Any], limit_bytes: int) -> dict[str, Measurement]:
    holders: dict[int, tuple[str, Any]] = {}
    measurements = {}
    variable_ids = set(map(id, variables.values()))
    for name, value in variables.items():
        measurement = measurements[name] = Measurement()
        pickler = _DryRunPickler(_ByteCounter(measurement, limit_bytes), session, variable_ids)
        try:
            pickler.measure(name, value, measurement, holders)
        except KeyboardInterrupt:
            raise
        except StalledError:
            measurement.reason = f"Saving it made no progress for {STALL_SECONDS} seconds."
        except _TooLargeError:
            measurement.reason = too_large(limit_bytes)
        except BaseException as error:  # A __reduce__ may exit, and a Rust library may panic.
            measurement.reason = f"This {type(value).__name__} cannot be saved ({describe(error)})."
    return measurements


def groups_of(measurements: dict[str, Measurement]) -> list[list[str]]:
    """The variables that can be saved, gathered so that no two groups share an object."""
    group_of: dict[str, list[str]] = {}
    for name, measurement in measurements.items():
        group = group_of[name] = [name]
        for other in sorted(measurement.shares_with):
            theirs = group_of[other]
            if theirs is not group:
                theirs.extend(group)
                group_of.update(dict.fromkeys(group, theirs))
                group = theirs
    distinct = {id(group): group for group in group_of.values()}.values()
    savable = ([name for name in group if measurements[name].reason is None] for group in distinct)
    return [group for group in savable if group]


def uses_of(group: list[str], measurements: dict[str, Measurement]) -> set[str]:
    return {used for name in group for used in measurements[name].uses}


def too_large(limit_bytes: int) -> str:
    return f"It is too large: the limit is {limit_bytes / (1 << 20):,.0f} MiB for all variables together."


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:_REASON_CHARACTERS]


class _TooLargeError(BaseException):
    pass


class _ByteCounter(Sink):
    def __init__(self, measurement: Measurement, limit_bytes: int) -> None:
        self._measurement = measurement
        self._limit_bytes = limit_bytes

    def write(self, data: Any) -> None:
        self._add(len(flat_bytes(data)))

    def place(self, buffer: Buffer) -> tuple[int, int]:
        self._add(buffer.size)
        return 0, 0

    def expect(self, size: int) -> None:
        """Refuses early a value whose reduction is a copy: that of a memory map could exhaust the memory."""
        if size > self._limit_bytes:
            raise _TooLargeError

    def _add(self, size: int) -> None:
        self._measurement.size += size
        self.expect(self._measurement.size)


class _DryRunPickler(VariablePickler):
    def __init__(self, counter: _ByteCounter, session: Session, variable_ids: set[int]) -> None:
        super().__init__(counter, session, variable_ids)
        self._counter = counter

    def measure(self, name: str, value: Any, measurement: Measurement, holders: dict[int, tuple[str, Any]]) -> None:
        """`holders` has the first variable in which each object was met, and keeps the object so that its id lasts."""
        self._name = name
        self._measurement = measurement
        self._holders = holders
        self._index_memory: dict[int, Any] = {}
        self._constant_types: dict[type, bool] = {}
        if type(value) in (str, bytes) and len(value) > _LONG_TEXT:
            self._hold(value)
        run_unless_stalled(lambda: self.dump(value), progress=lambda: (measurement.size, len(holders)))

    def persistent_id(self, value: Any) -> Any:
        kind = type(value)
        if kind in ATOMS:
            return None
        if kind is list or kind is dict or kind is set:
            if value is not self._session.namespace:
                self._hold(value)
                return None
        elif id(value) not in self._reserved and kind is not Buffer:
            self._note(value, kind)
        return super().persistent_id(value)

    def _note(self, value: Any, kind: type) -> None:
        if kind is types.ModuleType:
            self._measurement.modules.add(value.__name__.partition(".")[0])
        if kind is types.FunctionType or issubclass(kind, type):
            if definitions.is_importable(value) or (kind is type and value.__module__ == "builtins"):
                return
            if kind is types.FunctionType and value.__globals__ is self._session.namespace:
                self._measurement.uses |= definitions.globals_used(value.__code__)
        elif kind is tuple:
            if id(value) not in self._variable_ids or not value:
                return
        elif self._is_constant(kind):
            return
        elif _is_a(kind, "pandas", "Index"):
            # Frames that are derived from one another share their labels, which nothing can change.
            labels = vars(value).get("_data")
            if _is_a(type(labels), "numpy", "ndarray"):
                owner = arrays.memory_owner(labels)
                self._index_memory[id(owner)] = owner
        elif _is_a(kind, "torch", "Tensor"):
            self._counter.expect(value.nelement() * value.element_size())
        elif _is_a(kind, "numpy", "ndarray"):
            self._counter.expect(value.nbytes)
            owner = arrays.memory_owner(value)
            if id(owner) in self._index_memory and id(value) not in self._variable_ids:
                return
            self._hold(owner)
        self._hold(value)

    def _is_constant(self, kind: type) -> bool:
        constant = self._constant_types.get(kind)
        if constant is None:
            module = f"{kind.__module__}."
            self._measurement.modules.add(module.partition(".")[0])
            constant = self._constant_types[kind] = (
                issubclass(kind, (types.ModuleType, types.BuiltinFunctionType, types.CodeType, enum.Enum, range))
                or module.startswith(tuple(f"{name}." for name in _CONSTANT_MODULES))
                or kind.__name__ in ("NAType", "NaTType", "cython_function_or_method", "ufunc", "DataType")
                or _is_a(kind, "numpy", "dtype")
                or _is_a(kind, "numpy", "generic")
                or _is_a(kind, "pandas.api.extensions", "ExtensionDtype")
            )
        return constant

    def _hold(self, value: Any) -> None:
        holder = self._holders.setdefault(id(value), (self._name, value))[0]
        if holder is not self._name:
            self._measurement.shares_with.add(holder)


def _is_a(kind: type, module: str, name: str) -> bool:
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))
