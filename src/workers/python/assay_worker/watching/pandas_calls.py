"""Which of pandas' functions are watched, and the handlers of all but its readers, joins and conversions."""

from __future__ import annotations

from typing import Any

import numpy
import pandas
from pandas.core import groupby, indexing, resample

from . import pandas_conversions, pandas_joins, pandas_reads, sentinels
from .calls import Call, Handler, hook, label_of
from .column import Column
from .joins import SMALL
from .pandas_column import PandasColumn, columns_of, is_table, key_columns
from .wording import clipped, listed, named, share, words

# What a code for a missing value would spoil.
_SUMMARIES = "mean sum std var sem median quantile corr cov describe"
_ROW_STEPS = {
    "filter": "head tail sample nlargest nsmallest drop truncate between_time",
    "drop-missing": "dropna",
    "drop-duplicates": "drop_duplicates",
    "group": "value_counts",
    "reshape": "melt pivot stack unstack explode reindex asfreq transpose",
}
_KEEPS_ROWS = "assign copy rename reset_index set_index sort_values sort_index round to_frame"
_WRITERS = "to_csv to_parquet to_excel to_feather to_json to_pickle to_stata to_latex to_html to_markdown to_hdf"
_TARGETS = ("path_or_buf", "path", "excel_writer", "buf")
_LABELS = (str, int, numpy.integer)


def install() -> None:
    frame, series = pandas.DataFrame, pandas.Series
    hook(pandas, "read_csv read_table read_fwf read_excel", pandas_reads.on_read_text)
    hook(pandas.ExcelFile, "parse", pandas_reads.on_read_text)
    typed = "read_parquet read_feather read_orc read_json read_stata read_sas read_spss read_hdf read_pickle read_html"
    hook(pandas, typed + " read_xml", pandas_reads.on_read)
    hook(pandas, "read_sql read_sql_query read_sql_table", pandas_reads.on_query)
    for owner in (pandas, frame):
        hook(owner, "merge", pandas_joins.on_merge, through=("pandas.pipe",) if owner is pandas else ())
        hook(owner, "pivot_table", _on_pivot_table)
    hook(frame, "join", pandas_joins.on_join)
    hook(pandas, "merge_asof merge_ordered", pandas_joins.on_ordered_merge)
    hook(pandas, "concat", _on_concat)
    hook(pandas, "crosstab", _on_crosstab)
    hook(pandas, "melt pivot wide_to_long", _counter("reshape"))
    pandas_conversions.install()
    for owner in (frame, series):
        hook(owner, "groupby", _on_groupby)
        hook(owner, _SUMMARIES + " agg", _on_summary, through=words("numpy.mean numpy.sum numpy.std numpy.var"))
        hook(owner, "__getitem__", _on_index, when=_may_choose_rows)
        hook(owner, _WRITERS, _on_write)
        hook(owner, _KEEPS_ROWS, Call.pass_on)
        for operation, names in _ROW_STEPS.items():
            hook(owner, names, _counter(operation))
    hook(indexing._LocationIndexer, "__getitem__", _on_index, when=_may_choose_rows, through=("pandas.query",))
    for owner in (groupby.DataFrameGroupBy, groupby.SeriesGroupBy, resample.Resampler):
        hook(owner, _SUMMARIES + " agg size count nunique min max first last prod apply value_counts", _on_aggregation)
        hook(owner, "filter head tail sample", _on_aggregation)
    hook(groupby.DataFrameGroupBy, "__getitem__", Call.pass_on, through=("pandas.__getattr__",))


def _counter(operation: str) -> Handler:
    def count(call: Call) -> None:
        before = len(call.subject) if call.length_before is None else call.length_before
        after = len(call.subject if call.result is None else call.result)
        on_columns = call.given.get("axis") in (1, "columns")
        if before == after and (on_columns or not operation.startswith("drop-")):
            call.pass_on()
            return
        subset = call.given.get("subset")
        columns = listed(map(clipped, subset if isinstance(subset, list) else [] if subset is None else [subset]))
        detail = f"by {columns}" if columns else None if operation.startswith("drop-") else call.name
        call.step(operation, before, after, [call.subject], detail=detail)

    return count


def _may_choose_rows(arguments: tuple[Any, ...], _: object) -> bool:
    """A single row or value is no step, and is what slow loops ask for."""
    key = arguments[-1] if arguments else 0
    return not isinstance(key[0] if type(key) is tuple and key else key, _LABELS)


def _on_index(call: Call) -> None:
    table = call.subject = call.subject if is_table(call.subject) else call.subject.obj
    key = call.arguments[1]
    key = key[0] if type(key) is tuple and key else key
    if not is_table(call.result) or pandas.api.types.is_scalar(key):
        return
    is_mask = getattr(getattr(key, "dtype", None), "kind", "") == "b"
    # A list of labels in a series is most often a choice of fields from one row.
    if is_mask or (len(table) != len(call.result) and not (table.ndim == 1 and type(key) is list)):
        query = call.entry.f_locals.get("expr") if call.entry.f_code.co_name == "query" else None
        call.step("filter", len(table), len(call.result), [table], detail=query and clipped(query))
    else:
        call.pass_on()


def _on_concat(call: Call) -> None:
    parts = call.subject
    parts = list(parts.values()) if type(parts) is dict else parts if isinstance(parts, (list, tuple)) else []
    tables = list(filter(is_table, parts))
    # A generator has been used up, but stacking keeps every row.
    sideways = call.given.get("axis") in (1, "columns")
    before = len(tables[0]) if tables else None if sideways else len(call.result)
    call.step("concat", before, len(call.result), tables, detail="side by side" if sideways else None)


def _on_write(call: Call) -> None:
    target = next((call.given[name] for name in _TARGETS if name in call.given), None)
    if target is not None:
        call.step("write", len(call.subject), len(call.subject), [call.subject], path=label_of(target))


def _on_groupby(call: Call) -> None:
    call.pass_on()
    table, by = call.subject, call.given.get("by")
    if not call.checks or "dropna" in call.given or call.given.get("axis") in (1, "columns"):
        return
    keys = key_columns(table, by) if by is not None else [None]
    known = [key for key in keys if key is not None and len(key) == len(table)]
    # To look for missing objects takes as long as to group them, and the grouping is kept for the aggregation.
    if len(known) < len(keys) or (len(table) > SMALL and any(key.series.dtype == object for key in known)):
        sizes = call.result.size()
        lost = len(table) - int((sizes if sizes.ndim == 1 else sizes["size"]).sum())
        _report_ungrouped(call, "Grouping", [key for key in known if lost and key.count_missing()], lost, len(table))
    else:
        _check_keys(call, "Grouping", known)


def _on_pivot_table(call: Call) -> None:
    given = call.given
    table: Any = given.get("data", call.subject)
    call.step("group", len(table), len(call.result), [table], detail="pivot table")
    if call.checks and "dropna" not in given:
        sides = (key_columns(table, given[side]) for side in ("index", "columns") if given.get(side) is not None)
        _check_keys(call, "The pivot table", [key for side in sides for key in side if key is not None])
    if call.checks and given.get("values") is not None and _summarises(given.get("aggfunc", "mean")):
        sentinels.check(call, filter(None, key_columns(table, given["values"])))


def _on_crosstab(call: Call) -> None:
    sides = [call.given["index"], call.given["columns"]]
    arrays = [array for side in sides for array in (side if isinstance(side, list) else [side])]
    keys = [PandasColumn(array) for array in arrays if isinstance(array, (pandas.Series, pandas.Categorical))]
    if keys:
        call.step("group", len(keys[0]), len(call.result), arrays[:1], detail="cross table")
    if call.checks and "dropna" not in call.given and len(set(map(len, keys))) == 1:
        _check_keys(call, "The cross table", keys)


def _check_keys(call: Call, subject: str, keys: list[PandasColumn]) -> None:
    if incomplete := [key for key in keys if key.count_missing()]:
        missing = numpy.logical_or.reduce([numpy.asarray(key.series.array.isna()) for key in incomplete])
        _report_ungrouped(call, subject, incomplete, int(missing.sum()), len(missing))


def _report_ungrouped(call: Call, subject: str, keys: list[PandasColumn], lost: int, rows: int) -> None:
    if lost > 0:
        names = listed((named(key.name) for key in keys if key.name), last="or") or "key"
        call.find("rows-dropped", f"group:{names}", f"{subject} left out {share(lost, rows)}, whose {names} is missing")


def _on_aggregation(call: Call) -> None:
    grouped, result = call.subject, call.result
    table: Any = getattr(grouped, "obj", None)
    if not is_table(table) or not is_table(result):
        return
    keys = vars(grouped).get("keys")
    names = [clipped(key) for key in (keys if isinstance(keys, list) else [keys]) if isinstance(key, str)]
    operation = "filter" if call.name in ("filter", "head", "tail", "sample") else "group"
    call.step(operation, len(table), len(result), [grouped], detail=f"by {listed(names)}" if names else None)
    if call.checks:
        sentinels.check(call, [column for column in _summarised(call, table) if column.name not in names])


def _on_summary(call: Call) -> None:
    if call.checks:
        sentinels.check(call, _summarised(call, call.subject))


def _summarised(call: Call, table: Any) -> list[Column]:
    """The columns whose values went into the result. To count them is not to use their values."""
    result = call.result
    functions: Any = call.given.get("func", list(call.keywords.values())) if call.name == "aggregate" else call.name
    if table.ndim == 1:
        return columns_of(table) if _summarises(functions) else []
    if isinstance(functions, dict):
        return columns_of(table, [name for name, function in functions.items() if _summarises(function)])
    if call.name == "aggregate" and "func" not in call.given:
        pairs = (each if isinstance(each, tuple) else (each.column, each.aggfunc) for each in functions)
        return columns_of(table, [name for name, function, *_ in pairs if _summarises(function)])
    if not _summarises(functions):
        return []
    # A group-by keeps the whole table, even when only some of its columns were chosen.
    is_grouped = table is not call.subject and result.ndim == 2
    return columns_of(table, result.columns.get_level_values(0) if is_grouped else None)


def _summarises(functions: object) -> bool:
    each = functions if isinstance(functions, (list, tuple)) else [functions]
    return any(getattr(function, "__name__", function) in _SUMMARIES.split() for function in each)
