"""Collects the forms of a value by MIME type, all as strings."""

from __future__ import annotations

import binascii
import json
import sys
from typing import Any

from . import charts, images
from .readable import readable_text
from .text import shorten

MAX_FORM_CHARACTERS = 24 * 1024 * 1024
_BINARY = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
_METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "application/json": "_repr_json_",
}


def bundle_of(value: Any) -> dict[str, Any]:
    """The params of a `display` request."""
    forms = _figure_forms(value) or charts.forms_of(value) or _declared_forms(value)
    if "text/plain" not in forms:
        forms["text/plain"] = repr(value)
    return from_raw(forms)


def from_raw(forms: Any) -> dict[str, Any]:
    data = {"text/plain": ""}
    shown: dict[str, Any] = {"data": data}
    omissions = ""
    for kind, content in forms.items():
        text = _as_text(kind, content)
        if kind == "text/plain":
            data[kind] = shorten(text)
        elif len(text) > MAX_FORM_CHARACTERS:
            omissions += (
                f"\n[Its {kind} form is over {MAX_FORM_CHARACTERS >> 20} MB and is not shown. Save it to a file.]"
            )
        else:
            data[str(kind)] = text
        if kind in ("image/png", "image/jpeg") and "reduced" not in shown and (smaller := images.reduce(text)):
            shown["reduced"] = _as_text("image/png", smaller)
    if text := readable_text(data):
        shown["text"] = shorten(text)
    data["text/plain"] += omissions
    if len(data) == 1 and "reduced" in shown:
        data["image/png"] = shown.pop("reduced")
    return shown


def _figure_forms(value: Any) -> dict[str, Any] | None:
    module = sys.modules.get("matplotlib.figure")
    if module is None or not isinstance(value, module.Figure):
        return None
    from .figures import render

    return {"image/png": render(value)}


def _declared_forms(value: Any) -> dict[str, Any]:
    # A class has the methods of its instances, and a mock or a proxy claims to have every method.
    if isinstance(value, type) or _method(value, "_assay_has_no_such_method_"):
        return {}
    bundle = _ask(value, "_repr_mimebundle_", include=None, exclude=None)
    forms = dict(bundle) if isinstance(bundle, dict) else {}
    for kind, name in _METHODS.items():
        # A PIL image offers itself twice.
        if kind not in forms and not (kind == "image/jpeg" and "image/png" in forms):
            forms[kind] = _ask(value, name)
    return {kind: content for kind, content in forms.items() if content is not None}


def _ask(value: Any, name: str, **arguments: object) -> Any:
    method = _method(value, name)
    try:
        content = method(**arguments) if method else None
    except NotImplementedError:
        return None
    except Exception as error:
        print(f"{type(value).__name__}.{name} failed: {error!r}", file=sys.stderr)
        return None
    # The second of a pair is metadata.
    return content[0] if isinstance(content, tuple) and content else content


def _method(value: Any, name: str) -> Any:
    try:
        method = getattr(value, name, None)
    except Exception:
        return None
    return method if callable(method) else None


def _as_text(kind: str, content: Any) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, (bytes, bytearray)):
        return (
            binascii.b2a_base64(content, newline=False).decode()
            if kind in _BINARY
            else content.decode(errors="replace")
        )
    from ..jsonable import jsonable

    return json.dumps(jsonable(content))
