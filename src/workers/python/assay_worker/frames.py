"""JSON-RPC messages as lines of bytes. The contract is in docs/protocol.md."""

from __future__ import annotations

import json
from typing import Any

Message = dict[str, Any]

MAX_FRAME_BYTES = 256 * 1024 * 1024
READ_BYTES = 64 * 1024


def encode(message: Message) -> bytes:
    """The result is ASCII, so a lone surrogate travels as an escape."""
    framed = {"jsonrpc": "2.0", **message}
    try:
        text = _encode(framed)
    except (TypeError, ValueError):
        from .jsonable import jsonable

        text = _encode(jsonable(framed))
    if len(text) > MAX_FRAME_BYTES:
        raise RuntimeError(f"A message to Assay can hold {MAX_FRAME_BYTES >> 20} MB. Send this one in smaller parts.")
    return text.encode("ascii") + b"\n"


def decode(line: bytes) -> Message:
    message: Message = _decode(line.decode())
    return message


def notification(method: str, params: object) -> bytes:
    return encode({"method": method, "params": params})


def failure(request_id: int, error: BaseException) -> bytes:
    text = str(error) or type(error).__name__
    return encode({"id": request_id, "error": {"code": -32000, "message": text}})


class Lines:
    """Joins chunks into lines, wherever they were cut."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = chunk.split(b"\n")
        if lines and self._pieces:
            lines[0] = b"".join([*self._pieces, lines[0]])
            self._pieces = []
        if rest:
            self._pieces.append(rest)
        return lines


def _refuse(value: object) -> object:
    raise TypeError(type(value).__name__)


# Of their own, since cells patch `json.dumps` and `JSONEncoder.default`.
_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":"), default=_refuse).encode
_decode = json.JSONDecoder().decode
