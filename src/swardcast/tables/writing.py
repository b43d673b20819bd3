"""Writing CSV that a spreadsheet opens safely and `read_table` reads back."""

import csv
import math
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from swardcast.drafts import replacing
from swardcast.tables.cells import FORMULA
from swardcast.tables.numerals import parse_number


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table as UTF-8. The file appears whole or not at all.

    None and NaN become empty cells, and dates ISO text. Text that a spreadsheet would run as a
    formula gets an apostrophe in front, which `read_table` takes off.
    """
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_field, header))
        writer.writerows(map(_field, row) for row in rows)


def _field(value: object) -> str:
    if isinstance(value, str):
        formula = FORMULA.match(value) and (value[0] != "-" or parse_number(value, ".") is None)
        return f"'{value}" if formula else value
    if isinstance(value, float):
        text = "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
        # A fourth decimal keeps 2.451 from being read as thousands.
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
    if value is None or str(value) in ("<NA>", "NaT"):
        return ""
    return value.isoformat()[:10] if isinstance(value, date) else str(value)
