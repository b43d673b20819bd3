"""The farm's SQLite file.

Rows are never overwritten. Each carries the change that added it and, once replaced, the change
that removed it, so any change can be taken back whole.
"""

import secrets
import sqlite3
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args, get_type_hints

from swardcast.errors import InputError
from swardcast.farm import records
from swardcast.farm.connection import DamagedError, UnreadableError, connected, explained
from swardcast.farm.formats import upgrade

Record = TypeVar("Record", bound=tuple[Any, ...])

# Each record type's table, and the fields that make two rows speak of the same thing.
TABLES: dict[type, tuple[str, tuple[str, ...]]] = {
    records.Paddock: ("paddocks", ("id",)),
    records.Name: ("names", ("paddock_id", "date", "alias")),
    records.Shape: ("shapes", ("paddock_id", "date")),
    records.Mob: ("mobs", ("date", "mob")),
    records.Reading: ("readings", ("date", "paddock_id", "method")),
    records.Grazing: ("grazings", ("date", "paddock_id", "mob")),
    records.Cut: ("cuts", ("date", "paddock_id")),
    records.Fertiliser: ("fertiliser", ("date", "paddock_id", "organic")),
    records.Strip: ("strips", ("date", "paddock_id", "spread_on", "kg_n_ha")),
    records.Irrigation: ("irrigation", ("date", "paddock_id")),
    records.Closure: ("closures", ("date", "paddock_id", "reason", "date_from")),
    records.Pin: ("pins", ("date", "kind", "mob", "paddock_id", "date_from")),
    records.BudgetPeriod: ("budget_periods", ("date", "date_from")),
    records.IssuedPlan: ("issued_plans", ("date", "number")),
    records.WeatherDay: ("weather", ("date", "source")),
    records.WeatherForecast: ("forecasts", ("date", "source", "valid_on", "member")),
    records.Image: ("images", ("date", "sensor", "provider", "item", "window")),
    records.Flight: ("flights", ("date", "paddock_id")),
    records.Photo: ("photos", ("date", "paddock_id", "digest")),
    records.Mapping: ("mappings", ("kind", "header")),
    records.WalkStop: ("walk_stops", ("paddock_id",)),
    records.Dismissal: ("dismissals", ("date", "paddock_id", "query")),
}


@dataclass(frozen=True)
class Tally:
    """How many rows were new, took the place of others, or were there already.

    `outdated` holds the rows that gave way.
    """

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    outdated: tuple[Any, ...] = field(default=(), compare=False, repr=False)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.added + other.added,
            self.replaced + other.replaced,
            self.unchanged + other.unchanged,
            self.outdated + other.outdated,
        )


class Edit(NamedTuple):
    """One of the user's changes. No two ever have the same id."""

    id: int
    label: str
    made_at: datetime


class Snapshot:
    """The records as they stand at one moment, whatever other processes write meanwhile."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @property
    def revision(self) -> str:
        """A token that differs after every change and undo."""
        if row := self._connection.execute("SELECT token FROM revision").fetchone():
            return str(row[0])
        raise UnreadableError("it has no revision")

    def check_pages(self) -> None:
        """Raise an error if the file's structure is broken, which can hide rows from a query.

        It takes about 2 ms a megabyte, and cannot tell a wrong figure from a right one.
        """
        _check_by("quick_check", self._connection)

    def read(
        self, kind: type[Record], *, since: date | None = None, until: date | None = None
    ) -> list[Record]:
        """Return the rows of one kind, sorted by their fields and not by when they came."""
        return [row for _, row in self._rows(kind, since, until)]

    def newest(
        self, kind: type[Record], most: int | None, since: date, until: date, **equal: str
    ) -> list[Record]:
        """Return rows whose fields are as in `equal`, back to the day on which there are `most`."""
        where = " AND ".join(["removed_by IS NULL", *(f"[{name}] = ?" for name in equal)])
        if most:
            found = self._connection.execute(
                f"SELECT date FROM {TABLES[kind][0]} WHERE {where} AND date <= ? "
                "ORDER BY date DESC LIMIT 1 OFFSET ?",
                (*equal.values(), until.isoformat(), most - 1),
            ).fetchone()
            since = max(since, date.fromisoformat(found[0])) if found else since
        return [row for _, row in self._rows(kind, since, until, where, *equal.values())]

    def announced(self, kind: type[Record], on: date) -> list[Record]:
        """Return the rows that are dated after a day, but had been entered by then."""
        where = "removed_by IS NULL AND added_by IN (SELECT id FROM changes WHERE made_at < ?)"
        # Changes are timed in UTC, where it may be tomorrow already.
        made_by = (on + timedelta(2)).isoformat()
        return [row for _, row in self._rows(kind, on + timedelta(1), None, where, made_by)]

    def ever(self, kind: type[Record]) -> list[Record]:
        """Return the rows of one kind, with those that `undo` could bring back."""
        return [row for _, row in self._rows(kind, None, None, "1")]

    def last_edit(self) -> Edit | None:
        """Return the change that `undo` would take back."""
        last = self._connection.execute(
            "SELECT id, label, made_at FROM changes WHERE by_user ORDER BY id DESC LIMIT 1"
        ).fetchone()
        try:
            return Edit(last[0], last[1], datetime.fromisoformat(last[2])) if last else None
        except (TypeError, ValueError):
            raise UnreadableError("the time of its last change is garbled") from None

    def edited(self, kind: type[Record], edit: Edit) -> tuple[list[Record], list[Record]]:
        """Return the rows of one kind that a change added, and those that it took out."""
        added, removed = (
            [row for _, row in self._rows(kind, None, None, f"{column} = {edit.id}")]
            for column in ("added_by", "removed_by")
        )
        return added, removed

    def _rows(
        self,
        kind: type[Record],
        since: date | None,
        until: date | None,
        where: str = "removed_by IS NULL",
        *bound: str,
    ) -> Iterator[tuple[int, Record]]:
        columns, readers = _columns(kind)
        limits = [*bound]
        if since:
            where, limits = f"{where} AND date >= ?", [*limits, since.isoformat()]
        if until:
            where, limits = f"{where} AND date <= ?", [*limits, until.isoformat()]
        query = f"SELECT rowid, {columns} FROM {TABLES[kind][0]} WHERE {where} ORDER BY {columns}"
        try:
            for rowid, *values in self._connection.execute(query, limits):
                for index, reader in readers:
                    if values[index] is not None:
                        values[index] = reader(values[index])
                yield rowid, kind(*values)
        except (TypeError, ValueError):
            raise UnreadableError(f"its {TABLES[kind][0]} are garbled") from None


class Change(Snapshot):
    """One import or edit: all of it is stored, or none. Its `label` may be set as it goes."""

    def __init__(self, connection: sqlite3.Connection, change_id: int, label: str) -> None:
        super().__init__(connection)
        self._id, self.label = change_id, label
        self._writes_before = connection.total_changes
        self._next_revision = secrets.token_hex(16)
        self.receipts: dict[str, records.Receipt] = {}

    def receipt(self, entry: str) -> records.Receipt | None:
        """Return an entry's receipt. Those put into `receipts` are stored with the change."""
        query = "SELECT entry, version, record FROM receipts WHERE entry = ?"
        row = self._connection.execute(query, (entry,)).fetchone()
        return self.receipts.get(entry) or (records.Receipt(*row) if row else None)

    @property
    def id(self) -> int:
        """The id that the change has once it is stored."""
        return self._id

    @property
    def altered(self) -> bool:
        """Whether any record has been put or removed."""
        return self._connection.total_changes > self._writes_before

    @property
    def revision_after(self) -> str:
        """The store's revision once the change, as it now stands, is stored."""
        return self._next_revision if self.altered else self.revision

    def put(
        self, rows: Iterable[Record], *, replace: bool | Callable[[Record], bool] = True
    ) -> Tally:
        """Store rows of one kind. Rows that are there already add nothing.

        The rows take the place of stored ones with the same key (see `TABLES`), or stand beside
        them if `replace` is false. A function says which of the stored rows may give way.
        """
        rows = list(rows)
        if not rows:
            return Tally()
        kind = type(rows[0])
        key = attrgetter(*TABLES[kind][1])
        stored: dict[Record, list[int]] = defaultdict(list)
        for rowid, row in self._near(rows):
            stored[row].append(rowid)
        fresh = []
        for row in rows:
            if stored.get(row):
                stored[row].pop()
            else:
                fresh.append(row)
        keys = set(map(key, rows)) if replace else set()
        outdated = [row for row, rowids in stored.items() if rowids and key(row) in keys]
        if callable(replace):
            outdated = list(filter(replace, outdated))
        self._retire(kind, [rowid for row in outdated for rowid in stored[row]])
        self._connection.executemany(
            f"INSERT INTO {TABLES[kind][0]} ({_columns(kind)[0]}, added_by) "
            f"VALUES ({'?, ' * len(rows[0])}{self._id})",
            ([v.isoformat() if isinstance(v, date) else v for v in row] for row in fresh),
        )
        taken_over = set(map(key, outdated))
        replaced = sum(key(row) in taken_over for row in fresh)
        return Tally(len(fresh) - replaced, replaced, len(rows) - len(fresh), tuple(outdated))

    def remove(self, rows: Iterable[Record]) -> None:
        """Take rows of one kind out of the farm. `undo` brings them back."""
        unwanted = set(rows)
        if unwanted:
            found = [rowid for rowid, row in self._near(list(unwanted)) if row in unwanted]
            self._retire(type(next(iter(unwanted))), found)

    def _near(self, rows: list[Record]) -> Iterator[tuple[int, Record]]:
        dates = [getattr(row, "date", None) for row in rows]
        # A table with undated rows is short, so it is read whole.
        if "date" not in TABLES[type(rows[0])][1][:1]:
            return self._rows(type(rows[0]), None, None)
        return self._rows(type(rows[0]), min(filter(None, dates)), max(filter(None, dates)))

    def _retire(self, kind: type, rowids: list[int]) -> None:
        self._connection.executemany(
            f"UPDATE {TABLES[kind][0]} SET removed_by = {self._id} WHERE rowid = ?",
            [(rowid,) for rowid in rowids],
        )


class Store:
    """A farm's records. It holds no connection between calls, so threads can share it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def create(cls, path: Path) -> "Store":
        """Make an empty store."""
        with explained(path), closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            upgrade(connection)
        return cls(path)

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """Read the farm."""
        with self._transaction("BEGIN") as connection:
            yield Snapshot(connection)

    @contextmanager
    def change(self, label: str, *, by_user: bool = True) -> Iterator[Change]:
        """Write to the farm. A change that alters nothing leaves no trace.

        `undo` passes over changes that are not `by_user`, such as fetched weather.
        """
        with self._transaction("BEGIN IMMEDIATE") as connection:
            cursor = connection.execute(
                "INSERT INTO changes (made_at, label, by_user) VALUES (?, ?, ?)",
                (datetime.now(UTC).isoformat(timespec="seconds"), label, by_user),
            )
            change = Change(connection, cursor.lastrowid or 0, label)
            yield change
            altered = change.altered
            for receipt in change.receipts.values():
                connection.execute("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)", receipt)
            if altered:
                connection.execute(
                    "UPDATE changes SET label = ? WHERE id = ?", (change.label, change.id)
                )
                _commit(connection, change.revision_after)
            elif change.receipts:
                connection.execute("DELETE FROM changes WHERE id = ?", (change.id,))
                connection.execute("COMMIT")

    def undo(self, only: int | None = None) -> str:
        """Take back the user's last change, and return its label.

        With `only`, refuse unless the last change is the one with that id.
        """
        with self._transaction("BEGIN IMMEDIATE") as connection:
            last = Snapshot(connection).last_edit()
            if last is None:
                raise InputError("There is no import or edit to take back.")
            if only not in (None, last.id):
                raise InputError(
                    f"That is no longer the farm's last change, which is now: {last.label}. "
                    "Nothing was taken back."
                )
            for table, key in TABLES.values():
                # Where a later fetch has outdated the change's row, the row before it stays out.
                outdated = connection.execute(
                    f"SELECT removed_by, added_by, {', '.join(f'[{name}]' for name in key)} "
                    f"FROM {table} WHERE added_by = ? AND removed_by IS NOT NULL",
                    last[:1],
                ).fetchall()
                connection.executemany(
                    f"UPDATE {table} SET removed_by = ? WHERE removed_by = ? AND "
                    + " AND ".join(f"[{name}] IS ?" for name in key),
                    outdated,
                )
                connection.execute(f"DELETE FROM {table} WHERE added_by = ?", last[:1])
                connection.execute(
                    f"UPDATE {table} SET removed_by = NULL WHERE removed_by = ?", last[:1]
                )
            connection.execute("DELETE FROM changes WHERE id = ?", last[:1])
            _commit(connection)
        return str(last[1])

    def check(self) -> None:
        """Read all of the store, and raise an error if it is damaged or is not a farm's."""
        with self._transaction("BEGIN") as connection:
            self._check(connection)

    def copy_to(self, path: Path) -> "Store":
        """Copy the store as it stands at one moment, unless it is damaged."""
        with (
            connected(self.path, to_write=False) as source,
            explained(self.path, written=path),
            closing(sqlite3.connect(path)) as copy,
        ):
            source.backup(copy)
            self._check(copy)
        return Store(path)

    @contextmanager
    def giving_way_to(self, other: "Store") -> Iterator[str]:
        """Hold off all writers, and then take on another store's rows in one transaction.

        Yield the revision that the store will then have.
        """
        with self._transaction("BEGIN IMMEDIATE") as own:
            yield (revision := secrets.token_hex(16))
            with connected(other.path, to_write=False) as source, explained(self.path):
                # SQLite's table of ids stays, so a page left open cannot undo the wrong change.
                for table in _layout(own).keys() & _layout(source):
                    own.execute(f"DELETE FROM {table}")
                    rows = source.execute(f"SELECT * FROM {table}")
                    marks = ", ".join("?" * len(rows.description))
                    own.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            _commit(own, revision)

    def _check(self, connection: sqlite3.Connection) -> None:
        _check_by("integrity_check", connection)
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as new:
            upgrade(new)
            if not _layout(new).items() <= _layout(connection).items():
                raise DamagedError.of(self.path, "its tables are not a farm's")
        stored = Snapshot(connection)
        _ = stored.revision, stored.last_edit()
        for table in "changes", "receipts":
            deque(connection.execute(f"SELECT * FROM {table}"), maxlen=0)
        for kind in TABLES:
            deque(stored._rows(kind, None, None, "1"), maxlen=0)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with connected(self.path, to_write=begin != "BEGIN") as connection:
            connection.execute(begin)
            yield connection


def _check_by(pragma: str, connection: sqlite3.Connection) -> None:
    if (verdict := connection.execute(f"PRAGMA {pragma}(1)").fetchone()[0]) != "ok":
        raise UnreadableError(verdict.splitlines()[-1])


def _layout(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """Return each table's columns, but for SQLite's own tables."""
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    columns = "SELECT name FROM pragma_table_info(?)"
    return {
        table: [name for (name,) in connection.execute(columns, (table,))]
        for (table,) in connection.execute(tables).fetchall()
    }


def _commit(connection: sqlite3.Connection, revision: str = "") -> None:
    connection.execute("UPDATE revision SET token = ?", (revision or secrets.token_hex(16),))
    connection.execute("COMMIT")


@cache
def _columns(kind: type) -> tuple[str, list[tuple[int, Callable[[Any], Any]]]]:
    """Return a record type's column list, and readers for what SQLite has no type for."""
    hints = get_type_hints(kind)
    readers: dict[type, Callable[[Any], Any]] = {date: date.fromisoformat, bool: bool}
    return ", ".join(f'"{name}"' for name in hints), [
        (index, reader)
        for index, hint in enumerate(hints.values())
        for python_type, reader in readers.items()
        if python_type in (hint, *get_args(hint))
    ]
