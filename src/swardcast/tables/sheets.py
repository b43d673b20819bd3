"""A file or DataFrame as grids of cells."""

import csv
import io
import re
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, time
from itertools import islice
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from swardcast.errors import InputError
from swardcast.tables.binary_extents import XLS_MARK, XLSB_MARK, xls_extents, xlsb_extents
from swardcast.tables.cells import Cell, key
from swardcast.tables.extents import Extent, xml_extents

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | PathLike[str] | DataFrame"

MAX_FILE_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_CELLS = 20_000_000
MAX_LETTERS = 300_000_000  # of the texts that a workbook holds once and shows in many cells
MAX_ROWS = 2_000_000
MAX_COLUMNS = 16_384
MAX_SHEETS = 2_000
HEADER_ROWS = 60
FRAME = "DataFrame"  # in the place of a file's name
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
DELIMITERS = "\t;|,"


class Sheet(NamedTuple):
    """A grid of cells. `first_row` is the number that the user knows the top row by."""

    file: str
    name: str
    rows: Sequence[Sequence[Cell]]
    first_row: int = 1
    delimiter: str = ""

    @property
    def place(self) -> str:
        """The file and sheet, for a message."""
        return f'{self.file}, sheet "{self.name}"' if self.name else self.file


def source_name(source: Source) -> str:
    """Return what messages call a source."""
    return Path(source).name if isinstance(source, str | PathLike) else FRAME


def read_sheets(source: Source, headings: Collection[str] = ()) -> list[Sheet]:
    """Return the visible sheets of a source that hold anything.

    `headings` are the keys of headings to expect. They tell a text file's separator from
    commas that are only punctuation.
    """
    if isinstance(source, str | PathLike):
        sheets = _read_file(Path(source), headings)
    elif hasattr(source, "columns") and hasattr(source, "reset_index"):
        sheets = [_read_frame(source)]
    else:
        raise InputError(f"Give a file's path or a DataFrame, not a {type(source).__name__}.")
    sheets = [sheet for sheet in sheets if any(map(any, sheet.rows))]
    if not sheets:
        raise InputError(f"{source_name(source)} is empty. Check that it was saved.")
    return sheets


def _read_file(path: Path, headings: Collection[str]) -> list[Sheet]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file in it.")
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check its name and folder.")
    limit(path.name, path.stat().st_size, MAX_FILE_BYTES, "bytes")
    try:
        # Farm programs often export plain text under the ending .xls, which Excel opens.
        is_text = path.suffix.lower() == ".xls" and not _start(path).startswith((XLS_MARK, b"PK"))
        if path.suffix.lower() in WORKBOOKS and not is_text:
            return _read_workbook(path)
        return [_read_text(path, headings)]
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror or error}. Close it in other programs and try again."
        ) from None


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(len(XLS_MARK))


def _decoded(path: Path) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(
        path.read_bytes(), cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    # Bytes are almost never valid UTF-8 by chance, however odd the text looks.
    decoded = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    text = str(decoded)
    if decoded is None or re.search(r"[\x01-\x08]", text[:4096]):
        raise InputError(
            f"{path.name} is not a text table. Save it as CSV (UTF-8), XLSX or ODS, "
            "with that ending on its name."
        )
    if re.match(r"\s*<(\?xml|!doctype|html|table)\b", text[:4096], re.IGNORECASE):
        raise InputError(
            f"{path.name} holds a web page or XML, not a table of text. Open it in a spreadsheet "
            "program, and save it as XLSX, ODS or CSV."
        )
    return text


def _read_text(path: Path, headings: Collection[str]) -> Sheet:
    text = _decoded(path)
    lines = max(text.count("\n"), text.count("\r"))
    limit(path.name, lines, MAX_ROWS, "rows")
    delimiter = _delimiter(text[:65536], headings)
    limit(path.name, text.count(delimiter) + lines, MAX_CELLS, "cells")
    rows: list[tuple[str, ...]] = []
    # A StringIO would take four bytes for each character.
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    del text
    # An exported outline is longer than the module's own limit.
    csv.field_size_limit(MAX_FILE_BYTES)
    try:
        reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
        # Most cells repeat, and a string of its own takes ten times its place in the file.
        rows.extend(tuple(map(sys.intern, row)) for row in reader)
    except csv.Error as error:
        raise InputError(
            f"{path.name}, row {len(rows) + 1}: {error}. Look for a stray quotation mark."
        ) from None
    # Short rows are filled out to the longest.
    width = max(map(len, rows), default=0)
    limit(path.name, width, MAX_COLUMNS, "columns")
    limit(path.name, width * len(rows), MAX_CELLS, "cells, blanks included")
    return Sheet(path.name, "", rows, delimiter=delimiter)


def _delimiter(sample: str, headings: Collection[str]) -> str:
    """Return the separator that shows most headings, or else splits most rows alike."""

    def merit(delimiter: str) -> tuple[int, int]:
        stream = io.StringIO(sample, newline="")
        reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in islice(reader, HEADER_ROWS) if len(row) > 1]
        found = max((sum(key(cell) in headings for cell in row) for row in rows), default=0)
        return found, max(Counter(map(len, rows)).values(), default=0)

    best = max(DELIMITERS, key=merit)
    if merit(best)[1] < 2 and merit(" ")[0] > max(1, merit(best)[0]):
        return " "
    return best


def _read_workbook(path: Path) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets, cells = [], 0
    try:
        _check_size(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            limit(path.name, len(workbook.sheet_names), MAX_SHEETS, "sheets")
            for about in workbook.sheets_metadata:
                if (about.typ, about.visible) != (
                    SheetTypeEnum.WorkSheet,
                    SheetVisibleEnum.Visible,
                ):
                    continue
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                cells += sheet.height * sheet.width
                limit(path.name, cells, MAX_CELLS, "cells")
                rows = [tuple(map(_cell, row)) for row in sheet.to_python(preserve_errors=True)]
                sheets.append(Sheet(path.name, about.name, rows, (sheet.start or (0, 0))[0] + 1))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path.name} cannot be read as a spreadsheet ({error}). Open it and save it again "
            "as XLSX, ODS or CSV, with no password."
        ) from None
    return sheets


def _check_size(path: Path) -> None:
    """Refuse a workbook that is too large before any of it is laid out in memory."""
    cells = letters = 0
    for sheet in _extents(path):
        cells, letters = cells + sheet.cells, letters + sheet.letters
        reach = f"as far as row {sheet.last_row:,} and one in column {sheet.last_column:,}"
        limit(path.name, cells, MAX_CELLS, f"cells, with a value {reach}")
        limit(path.name, letters, MAX_LETTERS, "letters in its cells")


def _extents(path: Path) -> Iterator[Extent]:
    # An XLS file may hold its theme as a zip, and so pass for one.
    if _start(path) == XLS_MARK:
        yield from xls_extents(path)
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            limit(path.name, unpacked, MAX_UNPACKED_BYTES, "bytes once unpacked")
            binary = XLSB_MARK in archive.namelist()
            yield from xlsb_extents(archive) if binary else xml_extents(archive, MAX_LETTERS)


def _read_frame(frame: "DataFrame") -> Sheet:
    limit(FRAME, frame.size, MAX_CELLS, "cells")
    named = [name for name in frame.index.names if name and name not in frame.columns]
    if named:
        frame = frame.reset_index(level=named)
    elif frame.index.inferred_type in ("datetime64", "date") and "date" not in frame.columns:
        frame = frame.reset_index(names="date")
    columns = [
        map(_cell, column.astype(object).where(column.notna(), "").tolist())
        for _, column in frame.items()
    ]
    return Sheet(FRAME, "", [tuple(map(_cell, frame.columns)), *zip(*columns, strict=True)], 0)


def _cell(value: object) -> Cell:
    if type(value) is str or type(value) is float:
        return value
    if isinstance(value, datetime) and value.time() != time.min:
        return value.isoformat(timespec="seconds")
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    # A spreadsheet's error, such as #DIV/0!, keeps its text in `value`.
    return text if isinstance(text := getattr(value, "value", None), str) else str(value)


def limit(file: str, size: int, most: int, unit: str) -> None:
    """Refuse a file that has more of something than is allowed."""
    if size > most:
        raise InputError(
            f"{file} has {size:,} {unit}, and the limit is {most:,}. "
            "Split it, or copy only the table into a new file."
        )
