"""pandas' conversions of a column: to numbers, dates, categories and bins, or through a dictionary."""

from __future__ import annotations

from typing import Any

import numpy
import pandas

from . import conversions, pandas_joins
from .calls import Call, hook
from .pandas_column import PandasColumn, columns_of, is_table
from .wording import words

_APPLIERS = words("pandas.apply pandas.transform pandas.pipe pandas.aggregate")


def install() -> None:
    hook(pandas, "to_numeric to_datetime to_timedelta", _on_conversion, when=_is_of_many, through=_APPLIERS)
    hook(pandas, "cut", _on_cut)
    hook(pandas.Categorical, "__init__", _on_categorical)
    # `Series.cat` makes its methods from those of `Categorical`, with a function named `f`.
    hook(pandas.Categorical, "set_categories", _on_set_categories, through=("pandas.f",))
    hook(pandas.Series, "map apply", _on_map)
    hook(pandas.Series, "astype", _on_astype)
    hook(pandas.DataFrame, "astype", _on_astype)
    hook(pandas.Series.str, "strip lstrip rstrip replace lower upper title zfill", _on_text_method)


def _is_of_many(arguments: tuple[Any, ...], _: object) -> bool:
    return not (arguments and isinstance(arguments[0], (str, int, float)))


def _on_conversion(call: Call) -> None:
    values = call.given.get("arg")
    if call.checks and pandas.api.types.is_list_like(values) and getattr(values, "ndim", 1) == 1:
        _check_conversion(call, PandasColumn(values), PandasColumn(call.result))


def _check_conversion(call: Call, before: PandasColumn, after: PandasColumn) -> None:
    tries_again = after.kind == "date" and call.statement_has("fillna", "combine_first")
    if not tries_again and not call.statement_has("isna", "isnull", "notna", "notnull"):
        conversions.check_losses(call, before, after)
    if "dayfirst" not in call.given and call.given.get("format") in (None, "mixed"):
        conversions.check_date_order(call, before, after)


def _on_map(call: Call) -> None:
    call.pass_on()
    mapping = call.arguments[1] if len(call.arguments) > 1 else call.given.get("func", call.given.get("arg"))
    if not call.checks or not isinstance(call.result, pandas.Series):
        return
    if mapping is pandas.to_numeric or mapping is pandas.to_datetime:
        _check_conversion(call, PandasColumn(call.subject), PandasColumn(call.result))
    elif call.name == "map" and (type(mapping) is dict or isinstance(mapping, pandas.Series)):
        pandas_joins.check_lookup(call, mapping)


def _on_astype(call: Call) -> None:
    call.pass_on()
    wanted = call.given.get("dtype")
    types = wanted.values() if isinstance(wanted, dict) else [wanted]
    if call.checks and any(isinstance(each, pandas.CategoricalDtype) or "datetime" in str(each) for each in types):
        only = wanted if isinstance(wanted, dict) else None
        for before, after in zip(columns_of(call.subject, only), columns_of(call.result, only)):
            conversions.check_losses(call, before, after)
            conversions.check_date_order(call, before, after)


def _on_categorical(call: Call) -> None:
    values = call.given.get("values")
    if call.checks and (is_table(values) or isinstance(values, (list, numpy.ndarray))):
        conversions.check_losses(call, PandasColumn(values), PandasColumn(call.subject))


def _on_set_categories(call: Call) -> None:
    if call.checks and call.result is not None:
        conversions.check_losses(call, PandasColumn(call.subject), PandasColumn(call.result))


def _on_cut(call: Call) -> None:
    bins = call.result[0] if type(call.result) is tuple else call.result
    if call.checks and (is_table(bins) or isinstance(bins, pandas.Categorical)):
        conversions.check_losses(call, PandasColumn(call.given["x"]), PandasColumn(bins), "bins")


def _on_text_method(call: Call) -> None:
    """A column from a workbook often mixes text with numbers, which these methods make missing."""
    # The `str` of a series has no public way back to it.
    values = call.subject._parent
    if call.checks and values.dtype == object and isinstance(call.result, pandas.Series):
        conversions.check_losses(call, PandasColumn(values), PandasColumn(call.result), f"text with str.{call.name}")
