"""statsmodels' models, which choose their rows when they are made."""

from __future__ import annotations

import re
import sys
from typing import Any

from . import sentinels
from .calls import Call, hook
from .column import MAX_COLUMNS, Column
from .pandas_column import PandasColumn, columns_of, is_table
from .wording import listed, named, share


def install() -> None:
    model = sys.modules["statsmodels.base.model"].Model
    hook(model, "__init__", _on_model, through=("statsmodels.__init__", "statsmodels.from_formula"))


def _on_model(call: Call) -> None:
    model = call.result = call.subject
    if getattr(model, "endog", None) is None:
        return
    kept, dropped = len(model.endog), len(getattr(model.data, "missing_row_idx", ()))
    # By now a formula has been turned into arrays, and only the frame that the user called still has its table.
    asked = call.entry.f_locals if call.entry.f_code.co_name == "from_formula" else {}
    tables = [table for table in ([asked.get("data")] if asked else call.arguments[1:3]) if is_table(table)]
    name = type(model).__name__
    call.step("fit", kept + dropped, kept, tables, detail=name)
    if not call.checks:
        return
    if dropped:
        columns = (column for table in tables for column in columns_of(table, _named_in(asked.get("formula"), table)))
        names = listed((named(each.name) for each in columns if each.name and each.count_missing()), last="or")
        reason = f"whose {names} is missing" if names else "which have missing values"
        sentence = f"The {name} model left out {share(dropped, kept + dropped)}, {reason}"
        call.find("rows-dropped", f"fit:{name}:{names}", sentence)
    sentinels.check(call, _variables(model))


def _named_in(formula: object, table: Any) -> list[object] | None:
    if not isinstance(formula, str) or table.ndim == 1:
        return None
    return [name for name in table.columns if re.search(rf"(?<![\w.]){re.escape(str(name))}(?![\w.])", formula)]


def _variables(model: Any) -> list[Column]:
    """Arrays have names too, but asking for them would store them in the model."""
    columns: list[Column] = []
    for values in (model.data.orig_endog, model.data.orig_exog):
        if is_table(values):
            columns += columns_of(values)
        elif getattr(values, "ndim", 0) in (1, 2):
            columns += map(PandasColumn, values.reshape(len(values), -1).T[:MAX_COLUMNS])
    return columns
