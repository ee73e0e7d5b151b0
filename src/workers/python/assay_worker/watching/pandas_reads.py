"""pandas' readers."""

from __future__ import annotations

import io
from typing import Any

import pandas

from . import misreads, sentinels
from .calls import Call, label_of
from .column import Column
from .file_sample import regular_file, sample_of
from .pandas_column import PandasColumn, columns_of, is_table
from .wording import words

# The options that say where the fields are. The others convert them, or may run the user's code.
_TEXT_LAYOUT = words("""
    sep delimiter delim_whitespace header names skiprows skipinitialspace skip_blank_lines comment quotechar quoting
    doublequote escapechar lineterminator encoding encoding_errors dialect nrows colspecs widths usecols
""")
_SHEET_LAYOUT = ("sheet_name", "header", "names", "skiprows", "usecols", "engine")
# A workbook has to be opened again to see its text, which takes as long as its size.
_MAX_WORKBOOK_BYTES = 1_000_000
_WORKBOOK_ROWS = 300


def on_read(call: Call) -> None:
    """Of a format that has types of its own."""
    for table in _count(call):
        sentinels.check(call, columns_of(table), just_read=True)


def on_read_text(call: Call) -> None:
    for table in _count(call):
        read = _describe(call, table)
        if misreads.check_layout(call, read):
            continue
        sentinels.check(call, read.columns, just_read=True)
        if any(callable(call.given.get(name)) for name in ("skiprows", "usecols", "date_parser")):
            continue
        if call.name in ("read_excel", "parse"):
            _compare_sheet(call, read)
        else:
            _compare_text(call, read)


def on_query(call: Call) -> None:
    rows = len(call.result) if is_table(call.result) else None
    call.step("query", None, rows, unseen=True, detail="SQL")
    if rows and call.checks:
        sentinels.check(call, columns_of(call.result), just_read=True)


def _source(call: Call) -> object:
    return next((call.given[name] for name in ("filepath_or_buffer", "io", "path") if name in call.given), call.subject)


def _count(call: Call) -> list[Any]:
    """Adds the step, and gives the tables that are to be checked."""
    result, path = call.result, label_of(_source(call))
    results = list(result.values()) if type(result) is dict else result if type(result) is list else [result]
    if not all(map(is_table, results)):
        if call.name != "read_pickle":
            call.step("read", None, None, path=path, unseen=True, detail="in chunks")
        return []
    call.step("read", None, sum(map(len, results)), path=path)
    return [table for table in results if table.ndim == 2] if call.checks else []


def _describe(call: Call, table: Any) -> misreads.Read:
    given, columns = call.given, columns_of(table)
    has_index = not isinstance(table.index, pandas.RangeIndex)
    chose_index = given.get("index_col") is not None and given["index_col"] is not False
    if chose_index:
        columns += [PandasColumn(table.index.get_level_values(level)) for level in range(table.index.nlevels)]
    return misreads.Read(
        label_of(_source(call)),
        columns,
        spare_fields=table.index.nlevels if has_index and not chose_index and "names" not in given else 0,
        wants_text=given.get("dtype") in (str, object, "str", "string", "object"),
        knows_dates="dayfirst" in given or given.get("date_format") not in (None, "mixed"),
        separator=given.get("sep") or given.get("delimiter") or {"read_csv": ",", "read_table": "\t"}.get(call.name),
    )


def _compare_text(call: Call, read: misreads.Read) -> None:
    sample = sample_of(_source(call))
    if sample is None or not misreads.may_differ(read, sample):
        return
    options = {name: call.given[name] for name in _TEXT_LAYOUT if name in call.given}
    options.update(dtype=object, encoding_errors="replace", on_bad_lines="skip")

    def read_as_text() -> list[Column]:
        return columns_of(getattr(pandas, call.name)(io.BytesIO(sample.data), **options))

    misreads.check_against_text(call, _untyped(call, read), read_as_text, is_whole=sample.is_whole)


def _compare_sheet(call: Call, read: misreads.Read) -> None:
    found = regular_file(_source(call))
    may_differ = call.given.get("parse_dates") or any(column.kind == "integer" for column in read.columns)
    if not found or found[1] > _MAX_WORKBOOK_BYTES or not may_differ or not is_table(call.result):
        return
    options = {name: call.given[name] for name in _SHEET_LAYOUT if name in call.given}

    def read_as_text() -> list[Column]:
        return columns_of(pandas.read_excel(found[0], dtype=object, nrows=_WORKBOOK_ROWS, **options))

    misreads.check_against_text(call, _untyped(call, read), read_as_text, is_whole=len(call.result) <= _WORKBOOK_ROWS)


def _untyped(call: Call, read: misreads.Read) -> misreads.Read:
    """Without the columns whose type the user chose."""
    choices = (call.given.get(name) for name in ("dtype", "converters"))
    chosen = {str(name) for choice in choices if isinstance(choice, dict) for name in choice}
    return read._replace(columns=[column for column in read.columns if column.name not in chosen])
