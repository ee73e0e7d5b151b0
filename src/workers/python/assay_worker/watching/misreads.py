"""Finds a file that was read without an error, but not as it was meant."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from . import conversions
from .calls import Call
from .column import Column, words_of
from .file_sample import Sample
from .wording import clipped, counted, listed, named, share, shown, words

_SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "vertical bars", ",": "commas"}
_UNNAMED = re.compile(r"Unnamed: \d+|_duplicated_\d+|__UNNAMED__\d+|")
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?", re.IGNORECASE)
_COMMA_NUMBER = re.compile(r"[-+]?(\d+|\d{1,3}([. ]\d{3})+)(,\d+([eE][-+]?\d+)?)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_PADDED = re.compile(r"0\d+")
# Each begins with a fixed byte, which makes the search quick.
_PADDED_FIELD = re.compile(rb"0(?<![\w.:/+-]0)\d+(?![\w.:/-])")
_SHORT_DATE_FIELD = re.compile(rb"(?<![\d/.-])\d\d?([-/.])\d\d?\1\d\d")
# Numbers that are padded only to line up.
_CALENDAR = frozenset(words("year yr yy month mon mo mm week wk day dd doy hour hr hh minute min second sec time hhmm"))
_CODES = frozenset(words("id code fips fp statefp zip state county dept region district postcode"))


class Read(NamedTuple):
    path: str | None
    columns: list[Column]
    # How many fields of each row the library took for an index, because the header had too few.
    spare_fields: int = 0
    # The user asked for text, or gave the order of day and month.
    wants_text: bool = False
    knows_dates: bool = False
    separator: str | None = None

    @property
    def file(self) -> str:
        return clipped(os.path.basename(self.path)) if self.path else "the file"


def check_layout(call: Call, read: Read) -> bool:
    """True if the table is so far off that nothing else is worth saying."""
    if not read.columns or not len(read.columns[0]):
        return False
    for about, rule in (("separator", _wrong_separator), ("title", _title)):
        if sentence := rule(read):
            if not (about == "separator" and call.goes_on_to("split", "split_exact", "extract")):
                call.find("misread", f"{about}:{read.file}", sentence)
            return True
    if not read.wants_text:
        _check_decimal_commas(call, read)
    return False


def may_differ(read: Read, sample: Sample) -> bool:
    """A quick test of whether `check_against_text` could find anything."""
    kinds = {column.kind for column in read.columns}
    if "date" in kinds and not read.knows_dates and _SHORT_DATE_FIELD.search(sample.data, 0, 8192):
        return True
    return bool(kinds & {"integer", "float"} and _PADDED_FIELD.search(sample.data))


def check_against_text(call: Call, read: Read, read_as_text: Callable[[], list[Column]], *, is_whole: bool) -> None:
    try:
        texts = {column.name: column for column in read_as_text()}
    except Exception:  # A part of a file need not be a valid file.
        return
    for column in read.columns:
        if (text := texts.get(column.name)) is None:
            continue
        if column.kind == "date" and not read.knows_dates:
            conversions.check_date_order(call, text, column)
        elif column.kind in ("integer", "float"):
            _check_zeros(call, read, text, is_whole=is_whole)


def _wrong_separator(read: Read) -> str | None:
    first = read.columns[0]
    if len(read.columns) > 1:
        return None
    values = [value for value in first.sample(50) if isinstance(value, str)]
    has_header = first.name not in ("0", "column_1")
    header = first.name if has_header else values[0] if values else ""
    start = f"All {counted(len(first), 'row')} of {read.file} were read into one column, but seem to have"
    for separator, name in _SEPARATORS.items():
        count = header.count(separator)
        alike = sum(value.count(separator) >= count for value in values) > len(values) * 0.8
        # Decimal commas split the rows elsewhere, and leave only the header to go by.
        split_elsewhere = read.spare_fields and separator != ","
        if separator != read.separator and count >= (1 if has_header else 2) and (alike or split_elsewhere):
            return f"{start} {count + 1} fields separated by {name}"
    fields = [value.split() for value in values]
    alike = len(header.split()) > 1 and all(len(row) == len(header.split()) for row in fields)
    if fields and alike and sum(bool(_NUMBER.fullmatch(field)) for field in fields[-1]) * 2 >= len(fields[-1]) > 1:
        return f"{start} {len(fields[0])} fields separated by spaces" if len(fields[0]) > 2 else None
    return None


def _title(read: Read) -> str | None:
    columns = read.columns
    title = next((column.name for column in columns if not _UNNAMED.fullmatch(column.name)), "")
    taken = f"The line {shown(title)}" if title else "An empty line"
    start = f"{taken} was taken for the header of {read.file}"
    # R writes a header that lacks one field, for the names of the rows.
    if read.spare_fields > 1 or (read.spare_fields and len(columns) == 1 and " " in title):
        return (
            f"{start}, but has {counted(len(columns), 'field')} where the rows have {len(columns) + read.spare_fields}"
        )
    unnamed = sum(bool(_UNNAMED.fullmatch(column.name)) for column in columns[1:])
    if not unnamed or unnamed < (len(columns) - 1) * 0.6:
        return None
    for row in zip(*(column.head(12) for column in columns)):
        names = [value for value in row if value is not None]
        if len(names) > max(1, len(columns) * 0.6) and len(set(names)) == len(names):
            if not any(isinstance(value, str) for value in names):
                return None
            return (
                f"{start}, which leaves {share(unnamed, len(columns), 'column')} unnamed; "
                f"the names seem to be in the row with {listed(map(shown, names[:3]))}"
            )
    return None


def _check_decimal_commas(call: Call, read: Read) -> None:
    found: dict[str, str] = {}
    for column in read.columns:
        if column.kind != "text":
            continue
        values = [value.strip() for value in column.sample(100) if isinstance(value, str)]
        with_comma = [value for value in values if "," in value and _COMMA_NUMBER.fullmatch(value)]
        if not with_comma or sum(bool(_COMMA_NUMBER.fullmatch(value)) for value in values) < len(values) * 0.8:
            continue
        if read.separator == ";" or not all(map(_THOUSANDS.fullmatch, with_comma)):
            found[column.name] = with_comma[0]
    if found and not (call.goes_on_to(",") and call.goes_on_to("replace", "replace_all")):
        call.find(
            "misread",
            f"decimal commas:{read.file}",
            f"{counted(len(found), 'column')} of {read.file} ({listed(map(named, found))}) "
            f"{'was' if len(found) == 1 else 'were'} read as text, because of decimal commas as in "
            f"{shown(next(iter(found.values())))}",
        )


def _check_zeros(call: Call, read: Read, texts: Column, *, is_whole: bool) -> None:
    values = [value.strip() for value in texts.head(len(texts)) if isinstance(value, str)]
    padded = [value for value in values if value[:1] == "0" and _PADDED.fullmatch(value) and int(value)]
    name = words_of(texts.name)
    if not padded or not all(map(str.isdigit, values)) or call.goes_on_to("zfill", "rjust", "pad", "pad_start"):
        return
    if name & _CODES or not (name & _CALENDAR or max(map(len, padded)) < 3):
        call.find(
            "misread",
            f"zeros:{texts.name}",
            f"{named(texts.name)} in {read.file} lost its leading zeros in {share(len(padded), len(texts))}"
            f"{'' if is_whole else ' that were sampled'}: {shown(padded[0])} was read as {int(padded[0])}",
        )
