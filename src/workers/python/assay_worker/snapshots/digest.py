"""A digest of values that is the same wherever and by whichever cell they were made."""

from __future__ import annotations

import hashlib
import types
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ..session import Session
from .definitions import Reduction
from .part_file import Buffer, Sink, flat_bytes
from .pickler import VariablePickler


def start_digest(session: Session, variables: dict[str, Any]) -> Future[str]:
    """Pickles at once. The large buffers are hashed on a thread, which runs no user code and needs no GIL."""
    sink = _Hasher()
    for name in sorted(variables):
        _CanonicalPickler(sink, session, set(map(id, variables.values()))).dump((name, variables[name]))
    pool = ThreadPoolExecutor(1)
    digest = pool.submit(sink.finish)
    pool.shutdown(wait=False)
    return digest


class _Hasher(Sink):
    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._buffers: list[Buffer] = []

    def write(self, data: Any) -> None:
        self._hash.update(flat_bytes(data))

    def place(self, buffer: Buffer) -> tuple[int, int]:
        self._buffers.append(buffer)
        return 0, buffer.size

    def finish(self) -> str:
        for buffer in self._buffers:
            for piece in buffer.pieces():
                self.write(piece)
        return self._hash.hexdigest()


class _CanonicalPickler(VariablePickler):
    """Leaves out what differs between equal values: the identity of strings, the order of sets, a cell's name."""

    by_identity = False

    def persistent_id(self, value: Any) -> Any:
        kind = type(value)
        if kind is str:
            # A number, because pickle remembers every string that it has written, by identity.
            return int.from_bytes(value.encode("utf-8", "surrogatepass") + b"\1", "little")
        if (kind is set or kind is frozenset) and all(type(item) is str for item in value):
            return [kind is set, *sorted(value)]
        return super().persistent_id(value)

    def reduce_code(self, code: types.CodeType) -> Reduction:
        arguments = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
        return tuple, ([code.co_code, code.co_consts, code.co_names, code.co_varnames, arguments],)
