"""The wanted columns of a file, as text, numbers and dates."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, tzinfo
from functools import cached_property
from itertools import accumulate, chain
from typing import Literal, overload

from swardcast.errors import InputError
from swardcast.tables.blocks import Block, check_widths, cut_block
from swardcast.tables.cells import Cell, as_text, key, quoted
from swardcast.tables.date_slips import turned_by_spreadsheet, year_first
from swardcast.tables.dates import (
    YEARS,
    Written,
    check_order,
    local_day,
    parse_date,
    year_in,
    years_on,
)
from swardcast.tables.headers import Column, HeaderFinder, Required
from swardcast.tables.numerals import AmbiguousNumberError, decimal_mark, is_blank, parse_number
from swardcast.tables.sheets import Sheet, Source, read_sheets


class NoRowsError(InputError):
    """A file has the wanted header, and nothing below it."""


class Table:
    """The data rows of every sheet that has the wanted header, one after another.

    Each accessor returns one item per row, and treats a column that is absent as blank.
    `headings` holds the user's heading for each column that is there. Times in UTC become days in
    `zone`, if there is one.
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        columns: Mapping[str, Column],
        *,
        date_order: str | None = None,
        year: int | None = None,
        zone: tzinfo | None = None,
    ) -> None:
        self.blocks = blocks
        self.file = blocks[0].sheet.file
        self.headings = {name: text for block in blocks for name, text in block.headings.items()}
        self.notes = [note for block in blocks for note in block.notes]
        self.years_inferred = False
        self._columns = columns
        self._date_order = check_order(date_order)
        self._year, self._zone = year, zone
        self._starts = [0, *accumulate(len(block.rows) for block in blocks)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __contains__(self, name: str) -> bool:
        return name in self.headings

    def block(self, index: int) -> Block:
        """Return the block that a row belongs to."""
        return self.blocks[bisect_right(self._starts, index) - 1]

    def row(self, index: int) -> int:
        """Return the number that a row has in its sheet."""
        place = bisect_right(self._starts, index) - 1
        return self.blocks[place].rows[index - self._starts[place]]

    def where(self, index: int) -> str:
        """Return the file, sheet and row, for a message."""
        return f"{self.block(index).sheet.place}, row {self.row(index)}"

    def error(self, index: int, cause: str, mend: str) -> InputError:
        """Return the error for a row. `cause` and `mend` end with a full stop."""
        return InputError(f"{self.where(index)}: {cause}\n{mend}")

    def cells(self, name: str) -> list[Cell]:
        """Return a column as it was typed."""
        parts = (block.cells.get(name) or [""] * len(block.rows) for block in self.blocks)
        return list(chain.from_iterable(parts))

    def text(self, name: str, *, required: bool = False) -> list[str]:
        """Return a column as text. A spreadsheet's 7.0 is "7", and a blank is ""."""
        cells = self.cells(name)
        texts = list(map({cell: as_text(cell) for cell in set(cells)}.__getitem__, cells))
        if required and "" in texts:
            raise self._blank(name, texts.index(""))
        return texts

    @overload
    def numbers(
        self, name: str, *, required: Literal[True], low: float = ..., high: float = ...
    ) -> list[float]: ...
    @overload
    def numbers(
        self, name: str, *, low: float = ..., high: float = ..., words: bool = ...
    ) -> list[float | None]: ...
    def numbers(
        self,
        name: str,
        *,
        required: bool = False,
        low: float = float("-inf"),
        high: float = float("inf"),
        words: bool = False,
    ) -> list[float] | list[float | None]:
        """Return a column as numbers from `low` to `high`, with None for blanks, "-" and "n/a".

        Any other word is an error, unless `words` is set: then it gives None as well, and it is
        for the caller to report it.
        """
        cells = self.cells(name)
        column = self._columns.get(name, Column())
        units = set(map(key, column.units))
        values: dict[Cell, float | None] = {}
        decimal = ""
        for cell in dict.fromkeys(cells):
            try:
                value = parse_number(cell, "", units)
            except AmbiguousNumberError:
                decimal = decimal or decimal_mark(set(cells)) or self._decimal or "unknown"
                mark = self._likely_decimal(name, cell) if decimal == "unknown" else decimal
                value = parse_number(cell, mark, units)
            values[cell] = value
            if value is None and is_blank(cell):
                if required:
                    raise self._blank(name, cells.index(cell))
            elif value is None and not words:
                raise self._bad(
                    name, cell, "is not a number.", "Write a number, or clear the cell."
                )
            elif value is not None and not low <= value <= high:
                limit = f"below {low:g}" if value < low else f"above {high:g}"
                raise self._bad(name, cell, f"is {limit}.", "Check the cell and the column's unit.")
        return list(map(values.__getitem__, cells))

    @overload
    def dates(
        self, name: str, *, required: Literal[True], settle_with: Iterable[str] = ...
    ) -> list[date]: ...
    @overload
    def dates(self, name: str, *, settle_with: Iterable[str] = ...) -> list[date | None]: ...
    def dates(
        self, name: str, *, required: bool = False, settle_with: Iterable[str] = ()
    ) -> list[date] | list[date | None]:
        """Return a column as dates, with None for blanks.

        The day-month order is settled once, from this column and the date columns in
        `settle_with`. Dates with no year take it from `year`, or else from the sheet's name, its
        title, the file's name or the sheet's other dates, and run on across New Year.
        """
        names = list(dict.fromkeys([*settle_with, name]))
        written = {each: self._written(each, required and each == name) for each in names}
        order = self._order(written)
        known = {cell: each for column in written.values() for cell, each in column.items()}
        days: list[date | None] = []
        for block in self.blocks:
            by_row = zip(
                *(block.cells.get(n) or [""] * len(block.rows) for n in names), strict=True
            )
            present = dict.fromkeys(chain.from_iterable(by_row))
            parts = {cell: known[cell].ordered(order) for cell in present if cell in known}
            found = self._complete(block, parts, names)
            days.extend(map(found.get, block.cells.get(name) or [""] * len(block.rows)))
        return days

    @cached_property
    def _decimal(self) -> str:
        # Only columns with a unit count: a paddock may be called 1.2.
        measured = (
            name for name, column in self._columns.items() if column.units or column.thousands
        )
        return decimal_mark({cell for name in measured for cell in self.cells(name)})

    def _likely_decimal(self, name: str, cell: Cell) -> str:
        """Return the decimal mark for a cell such as 2,450, in a file that shows none."""
        mark, other = (",", ".") if "," in str(cell) else (".", ",")
        if self._columns.get(name, Column()).thousands:
            return other
        if mark == "." or self.blocks[0].sheet.delimiter == ";":
            return mark
        raise self._bad(
            name, cell, "may have a decimal comma or a thousands comma.", "Write it without one."
        )

    def _written(self, name: str, required: bool) -> dict[Cell, Written]:
        cells = self.cells(name)
        zone, in_utc = self._zone, "utc" in key(self.headings.get(name, ""))
        written = {}
        for cell in dict.fromkeys(cells):
            if parts := parse_date(local_day(cell, zone, in_utc=in_utc) if zone else cell):
                written[cell] = parts
            elif not is_blank(cell):
                raise self._bad(name, cell, "is not a date.", "Write it like 2025-10-06.")
            elif required:
                raise self._blank(name, cells.index(cell))
        slip = turned_by_spreadsheet(written) or (not self._date_order and year_first(written))
        if slip:
            raise self._bad(name, *slip)
        return written

    def _order(self, written: dict[str, dict[Cell, Written]]) -> str:
        order, reason = self._date_order, f"the date order is {self._date_order}"
        doubtful = None
        for name, column in written.items():
            for cell, parts in column.items():
                if not parts.either:
                    continue
                if parts.shows_order and not order:
                    order, reason = parts.shows_order, f"{quoted(cell)} has them the other way"
                elif parts.shows_order not in ("", order):
                    first = "day before month" if order == "mdy" else "month before day"
                    raise self._bad(
                        name, cell, f"has {first}, but {reason}.", "Write it like 2025-10-06."
                    )
                elif parts.day != parts.month and max(parts.day, parts.month) <= 12:
                    doubtful = doubtful or (name, cell)
        if doubtful and not order:
            raise self._bad(
                *doubtful,
                "is ambiguous: no date in the file shows whether the day or the month comes first.",
                "Write the dates like 2025-10-06, or say which with --date-order dmy or "
                "--date-order mdy.",
            )
        return order

    def _complete(
        self, block: Block, parts: dict[Cell, Written], names: list[str]
    ) -> dict[Cell, date]:
        """Return a sheet's dates, with years for those that have none."""

        def bad(cell: Cell, cause: str, mend: str) -> InputError:
            name = next(name for name in names if cell in block.cells.get(name, ()))
            return self._bad(name, cell, cause, mend)

        yearless = [cell for cell, each in parts.items() if each.year is None]
        if yearless:
            later = years_on(list(parts.values()))
            stated = (p.year - n for p, n in zip(parts.values(), later, strict=True) if p.year)
            _, month = min(zip(later, (each.month for each in parts.values()), strict=True))
            hints = (year_in(text, month) for text in (block.sheet.name, block.title, self.file))
            year = self._year or next(filter(None, chain(stated, hints)), None)
            if year is None:
                raise bad(
                    yearless[0],
                    "has no year.",
                    "Add the years, or give the first date's with --year.",
                )
            parts = {
                cell: each._replace(year=each.year or year + n)
                for (cell, each), n in zip(parts.items(), later, strict=True)
            }
        days = {}
        for cell, each in parts.items():
            try:
                days[cell] = date(YEARS[YEARS.index(each.year or 0)], each.month, each.day)
            except ValueError:
                raise bad(cell, "is not a day of the calendar.", "Correct the cell.") from None
        if yearless:
            self.years_inferred = True
            first, last = min(map(days.__getitem__, yearless)), max(map(days.__getitem__, yearless))
            if (last - first).days > 366:
                raise bad(
                    yearless[-1], "has no year, among dates of over a year.", "Add the years."
                )
            note = f"{block.sheet.place}: dates with no year were read as {first} to {last}."
            self.notes += [] if note in self.notes else [note]
        return days

    def _bad(self, name: str, cell: Cell, cause: str, mend: str) -> InputError:
        index = self.cells(name).index(cell)
        return self.error(index, f"{self.headings[name]} {quoted(cell)} {cause}", mend)

    def _blank(self, name: str, index: int) -> InputError:
        heading = self.headings.get(name, name)
        return self.error(index, f"{heading} is missing.", "Fill it in, or remove the row.")


def read_table(
    source: Source,
    columns: Mapping[str, Column],
    *,
    required: Required,
    mapping: Mapping[str, str] | None = None,
    date_order: str | None = None,
    year: int | None = None,
    keep_others: bool = False,
) -> Table:
    """Read a CSV, TSV, TXT, XLSX, XLS or ODS file, or a DataFrame.

    Parameters
    ----------
    columns : mapping
        The wanted columns by name, and how people head them.
    required : sequence
        The names that a header must have. Of a tuple of names, one will do.
    mapping : mapping, optional
        The user's own heading for a column, by its name.
    date_order : {"dmy", "mdy"}, optional
        Needed only where the file does not show it.
    year : int, optional
        The year of the first date, where dates have none.
    keep_others : bool
        Keep the other columns too, each under its own heading.
    """
    finder = HeaderFinder(columns, mapping)
    sheets = read_sheets(source, finder.keys)
    blocks = find_blocks(sheets, finder, required, keep_others=keep_others)
    return join_blocks(sheets, blocks, columns, date_order=date_order, year=year)


def find_blocks(
    sheets: Sequence[Sheet],
    finder: HeaderFinder,
    required: Required,
    *,
    labels: Sequence[str] = (),
    keep_others: bool = False,
) -> list[Block | None]:
    """Return each sheet's block, or None where it does not have the header.

    `labels` are further columns in which a row may be called a total.
    """
    blocks: list[Block | None] = []
    for sheet in sheets:
        header = finder.find(sheet, required)
        if header:
            finder.check(sheet, header)
            check_widths(sheet, header)
        blocks.append(
            header and cut_block(sheet, header, [*required, *labels], keep_others=keep_others)
        )
    if not any(blocks):
        raise finder.not_found(sheets, required)
    return blocks


def join_blocks(
    sheets: Sequence[Sheet],
    blocks: Sequence[Block | None],
    columns: Mapping[str, Column],
    *,
    date_order: str | None,
    year: int | None,
    zone: tzinfo | None = None,
) -> Table:
    """Return the table of a file, given each sheet's block, or None where it has no header."""
    table = Table(list(filter(None, blocks)), columns, date_order=date_order, year=year, zone=zone)
    if not len(table) and table.notes:
        raise NoRowsError(
            f"{table.file} has no rows but those taken for totals or remarks. {table.notes[0]}"
        )
    if not len(table):
        raise NoRowsError(f"{table.file} has a header but no rows. Check that it was saved whole.")
    table.notes += [
        f"{sheet.place} was left out."
        for sheet, block in zip(sheets, blocks, strict=True)
        if block is None
    ]
    return table
