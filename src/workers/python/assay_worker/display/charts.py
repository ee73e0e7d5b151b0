"""Plotly and Altair charts as their specifications. Their own HTML would load scripts from the internet."""

from __future__ import annotations

import sys
from typing import Any


def forms_of(value: Any) -> dict[str, Any] | None:
    plotly = sys.modules.get("plotly.basedatatypes")
    if plotly and isinstance(value, plotly.BaseFigure):
        kinds = ", ".join(dict.fromkeys(trace.type for trace in value.data))
        summary = _summary("Plotly figure", value.layout.title.text, kinds)
        return {"application/vnd.plotly.v1+json": value.to_json(), "text/plain": summary}
    altair = sys.modules.get("altair")
    if altair and issubclass(type(value), getattr(altair, "TopLevelMixin", ())):
        specification = value.to_dict()
        major = altair.SCHEMA_VERSION.lstrip("v").partition(".")[0]
        mark = specification.get("mark")
        summary = _summary(
            "Vega-Lite chart", specification.get("title"), mark.get("type") if type(mark) is dict else mark
        )
        return {f"application/vnd.vegalite.v{major}+json": specification, "text/plain": summary}
    return None


def _summary(kind: str, *details: object) -> str:
    known = "; ".join(detail for detail in details if detail and isinstance(detail, str))
    return f"<{kind}: {known}>" if known else f"<{kind}>"
