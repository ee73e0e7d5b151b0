"""Pickles arrays and frames so that their data is written in small steps and is mapped, not read, when loaded."""

from __future__ import annotations

import copyreg
import importlib
import io
import sys
from collections.abc import Iterator
from typing import Any

from .definitions import Reduction
from .part_file import WRITE_BYTES, Buffer

BUFFER_FROM_BYTES = 1 << 14
# Positions within a run fit 16 bits.
_OBJECTS_PER_RUN = 1 << 15
_POLARS_SLICE_BYTES = 8 << 20


def memory_owner(array: Any) -> Any:
    """The outermost array whose memory `array` looks at."""
    while isinstance(array.base, sys.modules["numpy"].ndarray):
        array = array.base
    return array


def reduce_view(view: Any, owner: Any) -> Reduction | None:
    if view.dtype.hasobject or not (owner.flags.c_contiguous or owner.flags.f_contiguous):
        return None
    offset = view.__array_interface__["data"][0] - owner.__array_interface__["data"][0]
    return _make_view, (owner, view.shape, view.dtype, offset, view.strides, view.flags.writeable)


def reduce_array(array: Any, *, by_identity: bool) -> Reduction | None:
    if array.dtype.kind == "O" and by_identity and array.size > _OBJECTS_PER_RUN:
        numpy = sys.modules["numpy"]
        return numpy.empty, (array.shape, "O"), list(_object_runs(array)), None, None, _fill_objects
    if array.dtype.hasobject or array.nbytes < BUFFER_FROM_BYTES or array.dtype.kind not in "biufcmMSUV":
        return None
    order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
    buffer = Buffer(array.nbytes, lambda: _bytes_of(array.T if order == "F" else array))
    return _make_array, (buffer, array.shape, array.dtype, order, array.flags.writeable)


def reduce_pandas(value: Any) -> Reduction | None:
    pandas = sys.modules["pandas"]
    if type(value) in (pandas.DataFrame, pandas.Series):
        # Two frames may hold one array and rely on copy-on-write, whose bookkeeping no pickle has.
        # A slice has arrays of its own, so the loaded frames cannot write to each other.
        reduction: Reduction = value.iloc[0 : len(value)].__reduce_ex__(5)
        return reduction
    if isinstance(value, getattr(pandas.arrays, "ArrowExtensionArray", ())):
        # Its own __getstate__ joins all chunks: a whole copy, in one call that cannot be aborted.
        return copyreg.__newobj__, (type(value),), dict(vars(value)), None, None, _fill_fields  # type: ignore[attr-defined]
    return None


def reduce_arrow(value: Any) -> Reduction | None:
    pyarrow = sys.modules["pyarrow"]
    if isinstance(value, pyarrow.Array) and value.get_total_buffer_size() > 2 * value.nbytes + BUFFER_FROM_BYTES:
        # A slice would bring along all that it was cut from.
        reduction: Reduction = pyarrow.concat_arrays([value]).__reduce__()
        return reduction
    return None


def reduce_polars(frame: Any) -> Reduction | None:
    polars = sys.modules["polars"]
    if type(frame) is not polars.DataFrame or polars.Object in frame.dtypes:
        return None
    size = int(frame.estimated_size())
    if size <= _POLARS_SLICE_BYTES:
        return None
    rows = max(1, frame.height * _POLARS_SLICE_BYTES // size)
    return _make_polars, ([_ipc_buffer(piece) for piece in frame.iter_slices(rows)],)


def _ipc_buffer(frame: Any) -> Buffer:
    return Buffer(int(frame.estimated_size()), lambda: [frame.write_ipc(None).getvalue()])


def _bytes_of(array: Any) -> Iterator[Any]:
    if array.flags.c_contiguous:
        yield array.reshape(-1).view("u1")
    elif array.ndim > 1 and array[0].nbytes > WRITE_BYTES:
        for row in array:
            yield from _bytes_of(row)
    else:
        step = max(1, WRITE_BYTES * len(array) // array.nbytes)
        for start in range(0, len(array), step):
            yield array[start : start + step].tobytes()


def _object_runs(array: Any) -> Iterator[tuple[Any, Any]]:
    """A column of text mostly repeats a few objects, and positions among those load far faster than a pickle."""
    numpy = sys.modules["numpy"]
    for start in range(0, array.size, _OBJECTS_PER_RUN):
        run = array.flat[start : start + _OBJECTS_PER_RUN]
        identities = numpy.fromiter(map(id, run.tolist()), "u8", len(run))
        _, first, positions = numpy.unique(identities, return_index=True, return_inverse=True)
        yield (run, None) if 2 * len(first) > len(run) else (run[first], positions.astype("u2"))


def _fill_objects(array: Any, runs: list[tuple[Any, Any]]) -> None:
    flat = array.reshape(-1)
    for index, (objects, positions) in enumerate(runs):
        target = flat[index * _OBJECTS_PER_RUN : (index + 1) * _OBJECTS_PER_RUN]
        if positions is None:
            target[:] = objects
        else:
            objects.take(positions, out=target, mode="clip")


def _make_array(buffer: memoryview, shape: tuple[int, ...], dtype: Any, order: str, writeable: bool) -> Any:
    numpy = importlib.import_module("numpy")
    # Given the memoryview itself, NumPy would take the whole file for the array's base.
    array = numpy.ndarray(shape, dtype, numpy.frombuffer(buffer, "u1"), order=order)
    array.flags.writeable = writeable
    return array


def _make_view(owner: Any, shape: tuple[int, ...], dtype: Any, offset: int, strides: Any, writeable: bool) -> Any:
    memory = owner.reshape(-1, order="A").view("u1")
    view = sys.modules["numpy"].ndarray(shape, dtype, memory, offset, strides)
    view.flags.writeable = writeable and view.flags.writeable
    return view


def _make_polars(buffers: list[memoryview]) -> Any:
    polars = importlib.import_module("polars")
    return polars.concat([polars.read_ipc(io.BytesIO(buffer)) for buffer in buffers], rechunk=False)


def _fill_fields(target: Any, fields: dict[str, Any]) -> None:
    vars(target).update(fields)
