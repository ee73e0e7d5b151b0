"""A bounded part of a text file that was just read, to compare the table with what was written."""

from __future__ import annotations

import io
import os
import stat
from typing import NamedTuple

_WHOLE_BYTES = 512 * 1024
_HEAD_BYTES = 48 * 1024
_WINDOWS, _WINDOW_BYTES = 24, 1024


class Sample(NamedTuple):
    # Whole lines, from the first on.
    data: bytes
    is_whole: bool


def regular_file(source: object) -> tuple[str, int] | None:
    """Its path and size. A pipe or an address cannot be read twice."""
    if isinstance(source, (io.TextIOWrapper, io.BufferedReader)):
        source = getattr(source, "name", None)
    if not isinstance(source, (str, os.PathLike)):
        return None
    path = os.path.expanduser(os.fsdecode(source))
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return (path, status.st_size) if stat.S_ISREG(status.st_mode) and not path.startswith("/dev/") else None


def sample_of(source: object) -> Sample | None:
    if isinstance(source, (io.StringIO, io.BytesIO)):
        source = b"" if source.closed else source.getvalue()
        source = source[: _WHOLE_BYTES + 1].encode(errors="replace") if isinstance(source, str) else source
    if isinstance(source, bytes):
        return _head(source[: _WHOLE_BYTES + 1])
    if not (found := regular_file(source)):
        return None
    path, size = found
    if path.endswith(".gz"):
        import gzip

        with gzip.open(path) as unpacked:
            return _head(unpacked.read(_WHOLE_BYTES + 1))
    with open(path, "rb") as file:
        if size <= _WHOLE_BYTES:
            return Sample(file.read(), is_whole=True)
        parts = [_whole_lines(file.read(_HEAD_BYTES))]
        # A sorted file may have all its short codes in one stretch.
        for window in range(1, _WINDOWS + 1):
            file.seek(_HEAD_BYTES + (size - _HEAD_BYTES - _WINDOW_BYTES) * window // _WINDOWS)
            lines = _whole_lines(file.read(_WINDOW_BYTES).partition(b"\n")[2])
            if b'"' not in lines or not any(line.count(b'"') % 2 for line in lines.split(b"\n")):
                parts.append(lines)
        return Sample(b"".join(parts), is_whole=False)


def _head(data: bytes) -> Sample:
    return Sample(data, is_whole=True) if len(data) <= _WHOLE_BYTES else Sample(_whole_lines(data), is_whole=False)


def _whole_lines(data: bytes) -> bytes:
    """Without a last line that is cut short, or that ends within quotes."""
    data = data[: data.rfind(b"\n") + 1]
    return data[: data.rfind(b"\n", 0, data.rfind(b'"')) + 1] if data.count(b'"') % 2 else data
