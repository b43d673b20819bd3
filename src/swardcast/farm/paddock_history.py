"""The steps that every change to a farm's paddocks is made of."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from swardcast.errors import InputError
from swardcast.farm.entries import Entry, area_notes
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook, paddock_id
from swardcast.farm.records import Name, Paddock, Shape
from swardcast.farm.store import Change
from swardcast.farm.units import area_text


class History:
    """A farm's paddock book while it is being changed. `save` writes it back."""

    def __init__(self, change: Change, *, imperial: bool = False) -> None:
        self.change, self._imperial = change, imperial
        self.book = PaddockBook.read(change)
        self.notes: list[str] = []
        self._stored = self._rows()
        self._stored_shapes: dict[object, list[Shape]] = defaultdict(list)
        for row in self._stored[2]:
            self._stored_shapes[row.outline].append(row)
            self._stored_shapes[row.entered_area_ha].append(row)

    def area(self, area_ha: float) -> str:
        """Return an area for a message."""
        return area_text(area_ha, imperial=self._imperial)

    def find(self, name: str, on: date) -> str:
        """Return the id of the paddock that a user means on a day."""
        matcher = PaddockMatcher(self.book)
        key = matcher.find(name, on)
        self.notes += [f"{typed} was read as {known}." for typed, known in matcher.guesses.items()]
        return key

    def holders(self, entry: Entry) -> set[str]:
        """Return the stored paddocks that have had an entry's names, area and outline."""
        names = set() if entry.made_up else {entry.name, *entry.aliases}
        return {
            row.paddock_id
            for row in self._stored_shapes[entry.outline or entry.entered_area_ha]
            if entry.entered_area_ha in (None, row.entered_area_ha)
            and names <= {each.name for each in self.book.names[row.paddock_id]}
        }

    def start(self, entry: Entry, on: date | None, parents: Iterable[str] = ()) -> str:
        """Add a paddock from a day (None: since always), and return its id."""
        key = paddock_id(entry.name, on)
        # The first bearer of this name and start has been renamed since.
        while key in self.book.paddocks:
            key = paddock_id(key, on)
        self.book.paddocks[key] = Paddock(key, on, None, " ".join(sorted(parents)))
        self.book.names[key] = [Name(key, entry.name)]
        self.book.shapes[key] = [
            Shape(key, None, entry.entered_area_ha, entry.mapped_area_ha, entry.outline)
        ]
        self.alias(key, entry.aliases, None)
        self.notes += area_notes(entry, imperial=self._imperial)
        return key

    def alias(self, key: str, names: Iterable[str], on: date | None) -> bool:
        """Give a paddock other names from a day (None: always). Return whether any is new."""
        rows = {Name(key, name, on, alias=True) for name in names} - set(self.book.names[key])
        self.book.names[key] += rows
        return bool(rows)

    def end(self, key: str, on: date) -> None:
        """Make the day before `on` a paddock's last."""
        paddock, name = self.book.paddocks[key], self.book.describe(key, on).name
        if paddock.valid_to:
            raise InputError(
                f"Paddock {name} is already split, merged or retired from {paddock.valid_to}. "
                "Take that back with `swardcast undo` first."
            )
        if paddock.valid_from == on:
            raise InputError(
                f"Paddock {name} only begins on {on}. Choose a later day, or take it back with "
                "`swardcast undo`."
            )
        self.book.paddocks[key] = paddock._replace(valid_to=on)

    def rename(self, key: str, name: str, on: date) -> bool:
        """Give a paddock a name from a day. Return whether that changed anything."""
        if self.book.describe(key, on).name == name:
            return False
        kept = [row for row in self.book.names[key] if row.alias or row.date != on]
        self.book.names[key] = _by_date([*kept, Name(key, name, on)])
        return True

    def reshape(self, key: str, on: date, *, back: bool = False, **values: Any) -> bool:
        """Set fields of a shape from a day until their next change. Return whether any differ.

        With `back`, they are a correction, and hold from the last change before that day too.
        """
        old = self.book.shape(key, on)
        if old._replace(**values) == old:
            return False
        rows = self.book.shapes[key]
        at = rows.index(old)
        if not back and (old.date or self.book.paddocks[key].valid_from) != on:
            at += 1
            rows.insert(at, old._replace(date=on))
        for field, value in values.items():
            for run in range(at, len(rows)), range(at - 1, -1, -1) if back else ():
                for index in run:
                    if getattr(rows[index], field) != getattr(old, field):
                        break
                    rows[index] = rows[index]._replace(**{field: value})
        self.notes += area_notes(self.entry(key, on), imperial=self._imperial)
        return True

    def entry(self, key: str, on: date) -> Entry:
        """Return a paddock's name, areas and outline on a day."""
        shape = self.book.shape(key, on)
        name = self.book.describe(key, on).name
        return Entry(name, shape.entered_area_ha, shape.mapped_area_ha, shape.outline)

    def save(self) -> None:
        """Store what has changed, provided that no name then means two paddocks on one day."""
        self._check_names()
        for before, after in zip(self._stored, self._rows(), strict=True):
            self.change.remove(before - after)
            self.change.put(sorted(after - before, key=str), replace=False)

    def _rows(self) -> tuple[set[Any], ...]:
        return (
            set(self.book.paddocks.values()),
            {row for rows in self.book.names.values() for row in rows},
            {row for rows in self.book.shapes.values() for row in rows},
        )

    def _check_names(self) -> None:
        spans: dict[str, list[tuple[date, date, str]]] = defaultdict(list)
        for key, paddock in self.book.paddocks.items():
            rows = self.book.names[key]
            for row in rows:
                start = row.date or paddock.valid_from or date.min
                ends = [r.date for r in rows if r.date and r.date > start and not r.alias]
                end = min([paddock.valid_to or date.max, *([] if row.alias else ends)])
                for other_start, other_end, other in spans[row.name.casefold()]:
                    first = max(start, other_start)
                    if other != key and first < min(end, other_end):
                        when = f" on {first}" if first > date.min else ""
                        raise InputError(
                            f"The name {row.name} would mean two paddocks{when}. "
                            "Choose another name, or a day (--on) from which it is free."
                        )
                spans[row.name.casefold()].append((start, end, key))


def _by_date(rows: Sequence[Name]) -> list[Name]:
    return sorted(rows, key=lambda row: row.date or date.min)
