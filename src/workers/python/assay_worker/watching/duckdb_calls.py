"""The calls by which rows leave DuckDB. What its SQL did to them cannot be seen."""

from __future__ import annotations

import duckdb

from .calls import Call, hook, label_of

_FETCHERS = "df fetchdf fetch_df to_df pl fetchall fetch_arrow_table to_arrow_table"


def install() -> None:
    for owner in (duckdb.DuckDBPyConnection, duckdb.DuckDBPyRelation):
        hook(owner, _FETCHERS, _on_fetch, sees_variables=True)
    hook(duckdb.DuckDBPyRelation, "to_csv to_parquet write_csv write_parquet", _on_write, sees_variables=True)


def _on_fetch(call: Call) -> None:
    call.step("query", None, len(call.result) if hasattr(call.result, "__len__") else None, unseen=True, detail="SQL")


def _on_write(call: Call) -> None:
    target = call.arguments[1] if len(call.arguments) > 1 else call.keywords.get("file_name")
    call.step("write", None, None, path=label_of(target), unseen=True, detail="SQL")
