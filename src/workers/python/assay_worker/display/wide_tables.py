"""Table libraries assume a narrow terminal, and drop the columns and digits that do not fit in it."""

from __future__ import annotations

import os
from typing import Any

SHOWN_COLUMNS = 60
TABLE_CHARACTERS = 1000


def widen_pandas(pandas: Any) -> None:
    if hasattr(pandas, "get_option") and pandas.get_option("display.max_columns") == 0:
        pandas.set_option("display.max_columns", SHOWN_COLUMNS)


def widen_polars(_polars: Any) -> None:
    """These variables are where `polars.Config` keeps its settings."""
    os.environ.setdefault("POLARS_FMT_MAX_COLS", str(SHOWN_COLUMNS))
    os.environ.setdefault("POLARS_TABLE_WIDTH", str(TABLE_CHARACTERS))
