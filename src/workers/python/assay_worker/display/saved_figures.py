"""Pictures for the model of the figures that a cell saved and did not show."""

from __future__ import annotations

import binascii
import os
import warnings
from typing import Any

from ..settings import LIMITS
from . import images

_RASTERS = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}
_MAX_FILE_BYTES = 50_000_000

# By absolute path, the last figures that the running cell saved.
_saved: dict[str, Any] = {}


def note_saving(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    """Takes the arguments of `Figure.savefig`."""
    target = arguments[1] if len(arguments) > 1 else keywords.get("fname")
    if not isinstance(target, (str, os.PathLike)):
        return
    path = os.path.abspath(os.fsdecode(target))
    # Of a figure that is saved in several formats, one file will do, and a raster is the best.
    twin = next((other for other in _saved if os.path.splitext(other)[0] == os.path.splitext(path)[0]), None)
    if twin and twin != path and os.path.splitext(twin)[1].lower() in _RASTERS:
        return
    _saved.pop(twin or path, None)
    _saved[path] = arguments[0]
    if len(_saved) > LIMITS["savedFiguresPerCell"]:
        del _saved[next(iter(_saved))]


def take_saved_figures() -> list[dict[str, str]]:
    saved = _saved.copy()
    _saved.clear()
    pictures = []
    for path, figure in saved.items():
        # One figure may be cleared and drawn again for each file.
        is_latest = path == next(other for other in reversed(saved) if saved[other] is figure)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                picture = _picture_of(path, figure if is_latest else None)
        except Exception:  # The file is gone, or the figure can no longer be drawn.
            continue
        if picture:
            pictures.append({"name": os.path.basename(path), **picture})
    return pictures


def _picture_of(path: str, figure: Any) -> dict[str, str] | None:
    from .figures import draw_figure, was_shown

    if figure is not None and was_shown(figure):
        return None
    mime_type = _RASTERS.get(os.path.splitext(path)[1].lower())
    if mime_type and os.path.getsize(path) <= _MAX_FILE_BYTES:
        with open(path, "rb") as file:
            content = file.read()
        if not content.startswith(b"\x89PNG" if mime_type == "image/png" else b"\xff\xd8"):
            return None
    elif figure is not None and len(figure.get_children()) > 1:
        mime_type, content = "image/png", draw_figure(figure)
    else:
        return None
    encoded = binascii.b2a_base64(content, newline=False).decode()
    if smaller := images.reduce(encoded):
        mime_type, encoded = "image/png", binascii.b2a_base64(smaller, newline=False).decode()
    return {"mimeType": mime_type, "data": encoded} if len(encoded) <= images.MAX_CHARACTERS else None
