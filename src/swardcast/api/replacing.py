"""Which stored records the rows of a sheet take the place of, and the notes that say so."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from swardcast.api.kinds import SHEET_KINDS, subject
from swardcast.api.record_fields import figures
from swardcast.errors import InputError
from swardcast.farm.dressings import corrects
from swardcast.farm.folder import FarmFolder
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.store import TABLES, Change, Tally
from swardcast.walks.sheet import is_typed


class Replacer:
    """Stores the rows of one import, and adds to its `notes`."""

    def __init__(self, folder: FarmFolder, change: Change, book: PaddockBook, notes: list[str]):
        self._settings, self._change, self._book, self._notes = folder.settings, change, book, notes

    def put(self, kind: str, rows: list[Any]) -> Tally:
        """Store rows of a kind."""
        if not rows:
            return Tally()
        new = rows
        if kind == "walks":
            tally = self._change.put(filter(is_typed, rows), replace=is_typed)
            tally += self._change.put((row for row in rows if not is_typed(row)), replace=False)
        elif SHEET_KINDS[kind].alone:
            self._refuse_disagreement(rows)
            tally = self._change.put(rows)
        else:
            new, corrected = self._new_and_corrected(kind, rows)
            tally = self._change.put(rows, replace=corrected.__contains__)
        if tally.outdated:
            now = _by_key(new)
            told = (
                f"{subject(old[0], self._book)}, from {self._said(old)} to {self._said(now[each])}"
                for each, old in _by_key(tally.outdated).items()
            )
            self._notes.append(f"Replaced: {'; '.join(told)}.")
        return tally

    def _refuse_disagreement(self, rows: list[Any]) -> None:
        for first, *others in _by_key(rows).values():
            if others:
                raise InputError(
                    f"The files disagree on {subject(first, self._book)}: {self._said([first])}, "
                    f"or {self._said(others[:1])}.\n"
                    "Correct one, or add them one at a time: the last counts."
                )

    def _new_and_corrected(self, kind: str, rows: list[Any]) -> tuple[list[Any], set[Any]]:
        """Return the rows that are not stored yet, and the stored ones that they correct."""
        days = [row.date for row in rows]
        stored = self._change.read(type(rows[0]), since=min(days), until=max(days))
        known, given = set(stored), set(rows)
        fresh = [row for row in rows if row not in known]
        others = [row for row in stored if row not in given]
        by_key = _by_key(fresh) if others else {}
        corrected, kept = set(), []
        for old in others:
            if not (rivals := by_key.get(_key(old))):
                continue
            verdicts = {corrects(new, old) for new in rivals} if kind == "fertiliser" else {True}
            if True in verdicts:
                corrected.add(old)
            elif None in verdicts:
                raise InputError(
                    f"The farm has {self._said([old])} for {subject(old, self._book)}, and the "
                    f"file has {self._said(rivals)}. That may be a correction, or a second "
                    "dressing.\nIf both were spread, give each a row in the file. "
                    "If not, remove the stored one first."
                )
            else:
                kept.append(f"{subject(old, self._book)}, {self._said([old])}")
        if kept:
            self._notes.append(f"Another product of the same day stays: {'; '.join(kept)}.")
        return fresh, corrected

    def _said(self, rows: list[Any]) -> str:
        return " and ".join(figures(row, self._book, self._settings) for row in rows)


def _key(row: Any) -> object:
    return attrgetter(*TABLES[type(row)][1])(row)


def _by_key(rows: Iterable[Any]) -> dict[object, list[Any]]:
    groups: dict[object, list[Any]] = defaultdict(list)
    for row in rows:
        groups[_key(row)].append(row)
    return groups
