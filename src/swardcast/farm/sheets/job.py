"""What every record sheet needs: its table, and the day and paddock of each row."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import TYPE_CHECKING

from swardcast.errors import InputError
from swardcast.farm.clock import farm_today, farm_zone
from swardcast.farm.days import EARLIEST, LATEST
from swardcast.farm.entries import listed
from swardcast.farm.matching import PaddockMatcher, loose_name
from swardcast.farm.sheets.choices import Choices, header_key
from swardcast.farm.sheets.headings import require_units, unused_columns
from swardcast.farm.store import TABLES, Record, Snapshot
from swardcast.tables import Column, Table
from swardcast.tables.blocks import Block
from swardcast.tables.cells import as_text, key, plain, quoted
from swardcast.tables.dates import ORDERS, date_in, parse_date
from swardcast.tables.headers import HeaderFinder, Required
from swardcast.tables.sheets import FRAME, Sheet, limit
from swardcast.tables.table import find_blocks, join_blocks

if TYPE_CHECKING:
    from swardcast.farm.settings import Settings

# Of one file. Thirty years of weekly walks of 300 paddocks are fewer.
MAX_RECORDS = 500_000
# Measurements on this many days that are still to come are a simulation's, and not a slip.
SIMULATED_DAYS = 4

_YES = dict.fromkeys(("yes", "y", "true", "1", "x", "oui", "vrai"), True)
_NO = dict.fromkeys(("no", "n", "false", "0", "non", "faux"), False)


@dataclass
class Job:
    """One file on its way into a farm. `mobs` holds the farm's spelling of each mob's name."""

    sheets: Sequence[Sheet]
    choices: Choices
    settings: "Settings"
    stored: Snapshot
    matcher: PaddockMatcher
    mobs: dict[tuple[str, ...], str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def imperial(self) -> bool:
        """Whether the farm thinks in acres and pounds."""
        return self.settings.units == "imperial"

    def require_units(self, table: Table, others: Mapping[str, str]) -> None:
        """Refuse a metric column that may hold the unit of its match in `others`."""
        require_units(table, others, self.choices.columns, either_is_usual=self.imperial)

    def table(self, columns: Mapping[str, Column], required: Required, sheet_name: str) -> Table:
        """Return the file's table. `sheet_name` is a pattern for sheets of this kind of record.

        A workbook may hold several kinds, and most have a date and a paddock.
        """
        finder = HeaderFinder(columns, self.choices.columns)
        blocks = find_blocks(self.sheets, finder, required, labels=("date", "mob"))
        if len({header_key(block.header.headings) for block in blocks if block}) > 1:
            named = [
                b if b and re.search(sheet_name, plain(b.sheet.name)) else None for b in blocks
            ]
            if not any(named):
                names = [quoted(block.sheet.name) for block in blocks if block]
                raise InputError(
                    f"{self.sheets[0].file}: the sheets {listed(names)} have different columns.\n"
                    "Say which to read with --sheet."
                )
            blocks = named
        self.notes += [note for block in blocks if block for note in unused_columns(block)]
        return self.join(blocks, columns)

    def join(self, blocks: Sequence[Block | None], columns: Mapping[str, Column]) -> Table:
        """Return the table of the sheets' blocks, which writes its notes to the job's."""
        order, year = self.choices.date_order, self.choices.year
        zone = farm_zone(self.settings)
        table = join_blocks(self.sheets, blocks, columns, date_order=order, year=year, zone=zone)
        limit(table.file, len(table), MAX_RECORDS, "rows")
        self.notes += table.notes
        table.notes = self.notes
        return table

    def days(
        self,
        table: Table,
        name: str = "date",
        *,
        settle_with: Iterable[str] = (),
        needed: Iterable[int] | None = None,
        past: bool = False,
    ) -> list[date]:
        """Return each row's day, from its column or else from where the file says it once.

        If only the rows in `needed` must have one, the others may get `date.min`. Records that are
        `past`, as measurements are, are refused if a slip has dated them ahead.
        """
        for block in table.blocks:
            if name not in block.cells and block.rows:
                block.cells[name] = [self._day_of_sheet(block)] * len(block.rows)
                table.headings.setdefault(name, "the date")
            elif self.choices.day:
                raise InputError(f"{block.sheet.place} has its own dates. Leave out --date.")
        days = [day or date.min for day in table.dates(name, settle_with=settle_with)]
        rows = range(len(table)) if needed is None else list(needed)
        for index in (
            (min(rows, key=days.__getitem__), max(rows, key=days.__getitem__)) if rows else ()
        ):
            if days[index] == date.min:
                raise table.error(index, "the date is missing.", "Fill it in, or remove the row.")
            if not EARLIEST <= days[index] < LATEST:
                raise table.error(index, f"{days[index]} is too far off.", "Check the year.")
        today = farm_today(self.settings)
        if ahead := [index for index in rows if days[index] > today]:
            last = max(ahead, key=days.__getitem__)
            typed = table.years_inferred or len({days[i] for i in ahead}) < SIMULATED_DAYS
            # A day's grace, for a farm whose time zone is only a guess.
            if past and typed and table.file != FRAME and days[last] > today + timedelta(1):
                raise table.error(last, f"{days[last]} is still to come.", "Check the date.")
            self.notes.append(
                f"{table.where(ahead[0])}: {days[ahead[0]]} is still to come. "
                "Records count from their own day."
            )
        return days

    def paddocks(
        self, table: Table, days: Sequence[date], rows: Iterable[int] | None = None
    ) -> dict[int, str]:
        """Return the paddock id of each of `rows`, or of every row."""
        names = table.text("paddock")
        rows = range(len(table)) if rows is None else list(rows)
        found = {}
        for index in rows:
            if not names[index]:
                raise table.error(
                    index, "the paddock is missing.", "Fill it in, or remove the row."
                )
            try:
                found[index] = self.matcher.find(names[index], days[index])
            except InputError as error:
                others = dict.fromkeys(names[i] for i in rows if names[i] not in ("", names[index]))
                unknown = [
                    quoted(name)
                    for name in others
                    if not (self.matcher.knows(name) or self.matcher.means_several(name))
                ]
                also = f"\nAlso unknown: {listed(unknown)}." if unknown else ""
                raise InputError(f"{table.where(index)}: {error}{also}") from None
        return found

    def mob_names(self, table: Table) -> list[str]:
        """Return each row's mob, spelt as the farm spells it, so that Cows and cows are one."""
        names = table.text("mob")
        spelt = {
            n: self.mobs.setdefault(loose_name(n), n) for n in dict.fromkeys(names) if loose_name(n)
        }
        return [spelt.get(name, name) for name in names]

    def once_each(
        self, table: Table, records: Sequence[Record], *, alone: str = ""
    ) -> list[Record]:
        """Return a record per row, without repeats.

        With `alone`, two that differ may not share a key; it names what they would disagree on.
        """
        first: dict[object, int] = {}
        repeats = []
        for index, record in enumerate(records):
            key = tuple(getattr(record, n) for n in TABLES[type(record)][1]) if alone else record
            earlier = first.setdefault(key, index)
            if records[earlier] != record:
                raise table.error(
                    index,
                    f"this {alone} is in row {table.row(earlier)} too, with other figures.",
                    "Keep the row that is right.",
                )
            if earlier != index:
                repeats.append(str(table.row(index)))
        if repeats:
            self.notes.append(f"{table.file}: repeated rows count once: {', '.join(repeats)}.")
        return [records[index] for index in first.values()]

    def _day_of_sheet(self, block: Block) -> str:
        sheet = block.sheet
        if self.choices.day:
            return self.choices.day.isoformat()
        for heading, cell in zip(
            block.header.headings, sheet.rows[block.rows[0] - sheet.first_row], strict=False
        ):
            parts = parse_date(cell) if isinstance(cell, str) and not cell.isdigit() else None
            if parts and parts.year and heading not in block.headings.values():
                raise InputError(
                    f"{sheet.place}: no column is headed date, but {quoted(heading)} holds dates.\n"
                    "Head it date, map it with --column date=HEADING, or give the day with --date."
                )
        stated = {
            "sheet's name": as_text(sheet.name) if parse_date(sheet.name) else date_in(sheet.name),
            "file's name": date_in(sheet.file),
            "title": date_in(block.title),
        }
        by_sheet, by_file, by_title = stated.values()
        # Either may be the day on which the sheet was printed or exported.
        if by_file and by_title and not by_sheet and not _readings(by_file) & _readings(by_title):
            raise InputError(
                f"{sheet.place}: the title says {by_title}, and the file's name says {by_file}.\n"
                "Give the day with --date."
            )
        for place, text in stated.items():
            if text:
                self.notes.append(f"{sheet.place}: the date, {text}, was taken from the {place}.")
                return text
        raise InputError(
            f"{sheet.place}: no column is headed date, and the file's name has no date.\n"
            "Give the day with --date, or say which column it is with --column date=HEADING."
        )


def _readings(text: str) -> set[object]:
    """Return the days that a written date may mean."""
    parts = parse_date(text)
    return {parts.ordered(order)[:3] for order in ORDERS} if parts else set()


def one_of(
    table: Table, factors: Mapping[str, float], *, high: float, required: bool = False
) -> list[float | None]:
    """Return a quantity that has a column per unit. `factors` lead to the unit of the first."""
    values: list[float | None] = [None] * len(table)
    present = [name for name in factors if name in table]
    for name in present:
        factor = factors[name]
        for index, value in enumerate(table.numbers(name, low=0, high=round(high / factor, 1))):
            if value is not None and values[index] is None:
                values[index] = round(value * factor, 9)
    if required and None in values:
        cause = f"{table.headings[present[0]]} is missing."
        raise table.error(values.index(None), cause, "Fill it in, or remove the row.")
    return values


def yes_or_no(table: Table, name: str) -> list[bool | None]:
    """Return a column of yes and no, with None for blanks. Its own name is a yes too."""
    words = {"": None, name: True, **_YES, **_NO}
    texts = table.text(name)
    for index, text in enumerate(texts):
        if key(text) not in words:
            raise table.error(index, f"{name} is {quoted(text)}.", "Write yes or no.")
    return [words[key(text)] for text in texts]
