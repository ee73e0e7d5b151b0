"""Windows and summaries for the data viewer. The contract is in docs/variables.md."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

from ..session import Session
from ..settings import LIMITS
from ..tables.numpy_table import NumpyTable
from ..tables.pandas_table import PandasTable
from ..tables.polars_table import PolarsTable
from ..tables.table import Rows, Table
from ..values.contents import value_at
from ..values.description import is_tabular
from ..values.kinds import library_of, name_of, plain_frame

_TABLES: dict[str, Callable[[Any], Table]] = {"pandas": PandasTable, "polars": PolarsTable, "numpy": NumpyTable}

# Scrolling asks for the same order again and again. Only positions are kept, never the data.
_orders: dict[str, Rows] = {}
_orders_cell_count = -1


def window(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        table = _open(session, params["path"], [*params["sort"], *params["filters"]])
        order = _rows(session, table, params["path"], params["filters"], params["sort"])
        matching = table.height if order is None else len(order)
        visible = _span(params["rows"], matching)
        rows = visible if order is None else [int(row) for row in order[visible.start : visible.stop]]
        columns = _span(params["columns"], table.width)
        return {
            "totalRows": table.height,
            "matchingRows": matching,
            "totalColumns": table.width,
            "labels": table.labels(rows),
            "columns": [{**table.heading(column), "cells": table.cells(column, rows)} for column in columns],
        }


def summary(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        table = _open(session, params["path"], [params, *params["filters"]])
        return table.summary(params["column"], _rows(session, table, params["path"], params["filters"], []))


def release(session: Session, params: dict[str, Any]) -> None:
    _orders.clear()


def _open(session: Session, path: list[Any], column_users: list[dict[str, Any]]) -> Table:
    value = value_at(session.namespace, path)
    if not is_tabular(value):
        raise TypeError(
            f"{path[0]} holds a {name_of(type(value))}, which is not a table. "
            "The data viewer shows data frames, series, and arrays of one or two dimensions."
        )
    frame = plain_frame(value)
    table = _TABLES[library_of(frame)](frame)
    for user in column_users:
        if user["column"] >= table.width:
            raise LookupError(f"{path[0]} has no column {user['column'] + 1}. Clear the sort and the filters.")
    return table


def _rows(session: Session, table: Table, path: list[Any], filters: list[Any], sort: list[Any]) -> Rows:
    global _orders_cell_count
    if _orders_cell_count != session.cell_count:
        _orders.clear()
        _orders_cell_count = session.cell_count
    if not filters and not sort:
        return None
    key = repr((path, table.height, filters, sort))
    if key in _orders:
        rows = _orders.pop(key)
    else:
        rows = table.ordered(_rows(session, table, path, filters, []), sort) if sort else table.matching(filters)
    _orders[key] = rows
    while len(_orders) > LIMITS["cachedRowOrders"]:
        del _orders[next(iter(_orders))]
    return rows


def _span(span: dict[str, int], length: int) -> range:
    return range(length)[span["start"] : span["start"] + span["count"]]
