"""A pickler and an unpickler for everything that a kernel's variables can hold."""

from __future__ import annotations

import io
import marshal
import pickle
import sys
import types
from typing import Any

from ..session import Session
from . import arrays, definitions, imports
from .definitions import Reduction
from .part_file import Buffer, PartReader, Sink, flat_bytes

ATOMS = frozenset({str, int, float, bool, bytes, complex, type(None)})


class VariablePickler(pickle.Pickler):
    """Values that are dumped one after another keep the objects that they have in common."""

    by_identity = True

    def __init__(self, sink: Sink, session: Session, variable_ids: set[int]) -> None:
        super().__init__(sink, 5)
        self._sink = sink
        self._session = session
        self._variable_ids = variable_ids
        namespace = session.namespace
        self._reserved = {id(namespace[name]): name for name in session.reserved if callable(namespace.get(name))}
        if "host" in session.reserved and "host" in namespace:
            self._reserved[id(namespace["host"])] = "host"

    def persistent_id(self, value: Any) -> Any:
        kind = type(value)
        if kind in ATOMS:
            return None
        if kind is Buffer:
            return self._sink.place(value)
        if kind is pickle.PickleBuffer:
            data = flat_bytes(value)
            return (
                self._sink.place(Buffer(len(data), lambda: [data])) if len(data) >= arrays.BUFFER_FROM_BYTES else None
            )
        if value is self._session.namespace:
            return ""
        return self._reserved.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        return self._reduce(value) or NotImplemented

    def reduce_code(self, code: types.CodeType) -> Reduction:
        return _make_code, (marshal.dumps(code), self._session.sources.get(code.co_filename))

    def _reduce(self, value: Any) -> Reduction | None:
        kind = type(value)
        if kind is types.FunctionType:
            if definitions.is_importable(value):
                return None
            return definitions.reduce_function(value, self._session.namespace)
        if issubclass(kind, type):
            return None if definitions.is_importable(value) else definitions.reduce_class(value)
        if kind is types.CodeType:
            return self.reduce_code(value)
        if issubclass(kind, types.ModuleType):
            return imports.reduce_module(value, self._session.sources.values())
        library = str(kind.__module__).partition(".")[0]
        if library == "numpy":
            return self._reduce_array(value) if kind is sys.modules["numpy"].ndarray else None
        return _LIBRARIES.get(library, definitions.reduce_piece)(value)

    def _reduce_array(self, array: Any) -> Reduction | None:
        view = None
        if id(array) in self._variable_ids:
            owner = _whole_variable(array, self._session.namespace, self._variable_ids)
            view = None if owner is array else arrays.reduce_view(array, owner)
        return view or arrays.reduce_array(array, by_identity=self.by_identity)


class VariableUnpickler(pickle.Unpickler):
    def __init__(self, part: PartReader, session: Session) -> None:
        super().__init__(io.BytesIO(part.pickle()))
        self._content = part.content
        self._session = session

    def persistent_load(self, reference: Any) -> Any:
        if isinstance(reference, tuple):
            return self._content[reference[0] : reference[1]]
        return self._session.namespace[reference] if reference else self._session.namespace

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if found is _make_code:
            sources = self._session.sources
            return lambda data, source: _make_code(data, source, sources)
        return found


_LIBRARIES = {"pandas": arrays.reduce_pandas, "pyarrow": arrays.reduce_arrow, "polars": arrays.reduce_polars}


def _whole_variable(array: Any, namespace: dict[str, Any], variable_ids: set[int]) -> Any:
    """The variable that holds all of the memory which `array` looks at; without one, `array` itself."""
    owner = arrays.memory_owner(array)
    if id(owner) in variable_ids:
        return owner
    for other in list(namespace.values()):
        if type(other) is not type(array) or id(other) not in variable_ids or arrays.memory_owner(other) is not owner:
            continue
        if other.nbytes == owner.nbytes and (other.flags.c_contiguous or other.flags.f_contiguous):
            return other
    return array


def _make_code(data: bytes, source: str | None, sources: dict[str, str]) -> types.CodeType:
    import linecache
    import zlib

    code: types.CodeType = marshal.loads(data)
    if source is None:
        return code
    # This kernel's own cells will reuse the old file name.
    filename = f"<earlier cell {zlib.crc32(source.encode('utf-8', 'replace')):08x}>"
    sources[filename] = source
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    return _moved(code, filename)


def _moved(code: types.CodeType, filename: str) -> types.CodeType:
    constants = tuple(_moved(item, filename) if isinstance(item, types.CodeType) else item for item in code.co_consts)
    return code.replace(co_filename=filename, co_consts=constants)
