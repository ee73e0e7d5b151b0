"""Makes the smaller copy of a picture that goes to a model."""

from __future__ import annotations

import binascii
import io
import warnings

MAX_SIDE_PIXELS = 1568
# In base64. Providers refuse pictures from 5 MB.
MAX_CHARACTERS = 4_000_000


def reduce(encoded: str) -> bytes | None:
    """A PNG; None if the picture is small enough as it is, or cannot be read."""
    try:
        content = binascii.a2b_base64(encoded)
        if content.startswith(b"\x89PNG") and _fits(
            encoded, *(int.from_bytes(content[at : at + 4], "big") for at in (16, 20))
        ):
            return None
        from PIL import Image

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image = Image.open(io.BytesIO(content))
        if _fits(encoded, *image.size):
            return None
        smaller = image.convert("RGBA")
        for side in (MAX_SIDE_PIXELS, MAX_SIDE_PIXELS // 2):
            smaller.thumbnail((side, side))
            buffer = io.BytesIO()
            smaller.save(buffer, "PNG")
            if buffer.tell() * 4 // 3 <= MAX_CHARACTERS:
                break
        return buffer.getvalue()
    except Exception:  # Pillow is absent, or the bytes are not a picture. The original is still shown.
        return None


def _fits(encoded: str, width: int, height: int) -> bool:
    return max(width, height) <= MAX_SIDE_PIXELS and len(encoded) <= MAX_CHARACTERS
