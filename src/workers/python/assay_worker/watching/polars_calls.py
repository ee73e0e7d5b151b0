"""Which of polars' functions are watched, and the handlers of all but its joins and expressions."""

from __future__ import annotations

from typing import Any

import polars

from . import conversions, misreads, polars_expressions, polars_joins, sentinels
from .calls import Call, Handler, hook, label_of
from .column import Column
from .file_sample import regular_file, sample_of
from .polars_column import columns_of
from .wording import clipped, listed, words

_SUMMARIES = "mean sum std var median quantile describe"
_ROW_STEPS = {
    "filter": "filter remove head tail limit slice sample top_k bottom_k gather_every",
    "drop-missing": "drop_nulls drop_nans",
    "drop-duplicates": "unique",
    "reshape": "pivot unpivot melt explode transpose upsample",
}
_PARSERS = "to_date to_datetime to_time strptime to_integer"
# The options that say where the fields of a CSV file are.
_LAYOUT = words("""
    has_header new_columns separator comment_prefix quote_char skip_rows skip_lines skip_rows_after_header null_values
    encoding eol_char n_rows truncate_ragged_lines columns
""")


def install() -> None:
    frame, series, lazy = polars.DataFrame, polars.Series, polars.LazyFrame
    hook(polars, "read_csv read_excel read_ods", _on_read_text)
    hook(polars, "read_parquet read_ipc read_ipc_stream read_json read_ndjson read_avro read_delta", _on_read)
    hook(polars, "scan_csv scan_parquet scan_ipc scan_ndjson scan_delta", _on_scan)
    hook(polars, "read_database read_database_uri", _on_sql)
    hook(frame, "sql", _on_sql)
    hook(polars.SQLContext, "execute", _on_sql)
    hook(polars, "concat", _on_concat)
    hook(frame, "vstack", _on_concat)
    hook(lazy, "collect", _on_collect)
    hook(lazy, "sink_csv sink_parquet sink_ipc sink_ndjson", _on_write)
    hook(frame, "write_csv write_parquet write_ipc write_json write_ndjson write_excel write_avro", _on_write)
    hook(frame, "join", polars_joins.on_join)
    hook(frame, "join_asof join_where", polars_joins.on_other_join)
    hook(frame, "select with_columns", _on_select)
    hook(frame, "sort rename drop clone fill_null to_pandas group_by group_by_dynamic", Call.pass_on)
    hook(frame, "__getitem__", _counter("filter"), when=lambda arguments, _: type(arguments[-1]) is slice)
    for operation, names in _ROW_STEPS.items():
        hook(frame, names, _counter(operation))
    for owner in (frame, series):
        hook(owner, _SUMMARIES, _on_summary)
        hook(owner, "cast", _on_cast, when=polars_expressions.is_lenient)
    groups = polars.dataframe.group_by
    for owner in (groups.GroupBy, groups.DynamicGroupBy):
        hook(owner, "agg len count mean sum median min max first last n_unique quantile map_groups", _on_aggregation)
    hook(groups.GroupBy, "head tail", _on_aggregation)
    hook(polars.Expr, "cast", polars_expressions.on_conversion, when=polars_expressions.is_lenient)
    hook(polars.expr.string.ExprStringNameSpace, _PARSERS, polars_expressions.on_conversion)
    hook(polars.series.string.StringNameSpace, _PARSERS, _on_parse)


def _is_eager(value: object) -> bool:
    return isinstance(value, polars.DataFrame)


def _counter(operation: str) -> Handler:
    def count(call: Call) -> None:
        detail = None if operation.startswith("drop-") or call.name in ("filter", "__getitem__") else call.name
        call.step(operation, len(call.subject), len(call.result), [call.subject], detail=detail)

    return count


def _count_read(call: Call) -> list[Any]:
    """Adds the step, and gives the tables that are to be checked."""
    tables = list(call.result.values()) if type(call.result) is dict else [call.result]
    call.step("read", None, sum(map(len, tables)), path=label_of(call.given.get("source")))
    return tables if call.checks else []


def _on_read(call: Call) -> None:
    for table in _count_read(call):
        sentinels.check(call, columns_of(table), just_read=True)


def _on_read_text(call: Call) -> None:
    given, is_csv = call.given, call.name == "read_csv"
    for table in _count_read(call):
        read = misreads.Read(
            label_of(given.get("source")),
            columns_of(table),
            wants_text=given.get("infer_schema") is False or given.get("infer_schema_length") == 0,
            separator=given.get("separator", ",") if is_csv else None,
        )
        if not misreads.check_layout(call, read):
            sentinels.check(call, read.columns, just_read=True)
            if is_csv:
                _compare_text(call, read)


def _compare_text(call: Call, read: misreads.Read) -> None:
    source = call.given.get("source")
    options = {name: call.given[name] for name in _LAYOUT if name in call.given}

    def read_as_text(what: object) -> list[Column]:
        return columns_of(polars.read_csv(what, infer_schema_length=0, **options))

    if (sample := sample_of(source)) is None:
        return
    if misreads.may_differ(read, sample):
        choices = (call.given.get(name) for name in ("schema", "schema_overrides"))
        chosen = {name for choice in choices if isinstance(choice, dict) for name in choice}
        untyped = [column for column in read.columns if column.name not in chosen or column.kind == "date"]
        misreads.check_against_text(
            call, read._replace(columns=untyped), lambda: read_as_text(sample.data), is_whole=sample.is_whole
        )
    incomplete = {column.name: column for column in read.columns if column.kind != "text" and column.count_missing()}
    if call.given.get("ignore_errors") and incomplete:
        found = regular_file(source)
        for text in read_as_text(found[0] if found else sample.data):
            if text.name in incomplete:
                conversions.check_losses(call, text, incomplete[text.name])


def _on_scan(call: Call) -> None:
    call.step("read", None, None, path=label_of(call.given.get("source")), unseen=True, detail="lazy frame")


def _on_collect(call: Call) -> None:
    call.step("query", None, len(call.result) if _is_eager(call.result) else None, unseen=True, detail="lazy frame")


def _on_sql(call: Call) -> None:
    call.step("query", None, len(call.result) if _is_eager(call.result) else None, unseen=True, detail="SQL")


def _on_write(call: Call) -> None:
    target = next((call.given[name] for name in ("file", "path", "workbook") if name in call.given), None)
    if target is not None and _is_eager(call.subject):
        call.step("write", len(call.subject), len(call.subject), [call.subject], path=label_of(target))
    elif target is not None:
        call.step("write", None, None, path=label_of(target), unseen=True, detail="lazy frame")


def _on_concat(call: Call) -> None:
    parts = call.subject if isinstance(call.subject, (list, tuple)) else call.arguments[:2]
    tables = list(filter(_is_eager, parts))
    if _is_eager(call.result) and not call.given.get("in_place"):
        call.step("concat", len(tables[0] if tables else call.result), len(call.result), tables)


def _on_select(call: Call) -> None:
    table, rows = call.subject, len(call.result)
    if rows == len(table):
        call.pass_on()
    else:
        call.step("group" if rows == 1 else "filter", len(table), rows, [table], detail=call.name)
    if call.checks:
        polars_expressions.check(call, table)


def _on_aggregation(call: Call) -> None:
    grouped, table = call.subject, call.subject.df
    keys = [key for item in getattr(grouped, "by", ()) for key in (item if isinstance(item, list) else [item])]
    names = [key for key in keys if isinstance(key, str)]
    operation = "filter" if call.name in ("head", "tail") else "group"
    call.step(operation, len(table), len(call.result), [grouped], detail=names and f"by {listed(map(clipped, names))}")
    if call.checks and call.name == "agg":
        polars_expressions.check(call, table)
    elif call.checks and call.name in _SUMMARIES.split():
        sentinels.check(call, columns_of(table, set(table.columns) - set(names)))


def _on_summary(call: Call) -> None:
    if call.checks:
        sentinels.check(call, columns_of(call.subject))


def _on_cast(call: Call) -> None:
    call.pass_on()
    if call.checks:
        polars_expressions.check_converted(call, columns_of(call.subject), columns_of(call.result), guessed_order=False)


def _on_parse(call: Call) -> None:
    if call.checks:
        # The `str` of a series has no public way back to it.
        texts = columns_of(polars.Series._from_pyseries(call.subject._s))
        guessed = polars_expressions.guesses_order(call)
        polars_expressions.check_converted(call, texts, columns_of(call.result), guessed_order=guessed)
