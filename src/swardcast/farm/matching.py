"""Which paddock a name or a position in a sheet means, on the day of its record."""

import difflib
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from swardcast.errors import InputError
from swardcast.farm.entries import listed, tidy
from swardcast.farm.paddocks import PaddockBook
from swardcast.tables.cells import as_text, plain
from swardcast.tables.dates import parse_date

_PREFIX = re.compile(r"^(?:paddock|padd?|pdk|field|parcelle)[\W_]*(?:no\b|nr\b|n°)?(?=[\W_]*\d)")
_WHOLE_FARM = re.compile(r"(all|whole|entire|every)( (paddocks?|fields?|farm))?|farm|toutes")
_LIST_MARK = re.compile(r"[,;&+/]|\b(?:and|et|to)\b")


class Claim(NamedTuple):
    """A paddock's claim to a name. It holds from `start` up to `end`."""

    paddock_id: str
    start: date
    end: date


def loose_name(name: str) -> tuple[str, ...]:
    """Return what the spellings of one name have in common.

    >>> {loose_name(name) for name in ("7", "07", "7.0", "Pdk 7", "Paddock #7")}, loose_name("7a")
    ({('7',)}, ('7', 'a'))
    """
    text = re.sub(r"^\W*(\d+)[.,]0$", r"\1", _PREFIX.sub("", plain(name)))
    letters_joined = re.sub(r"(?<=[^\W\d_])[\W_]+(?=[^\W\d_])", "", text)
    return tuple(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", letters_joined))


class PaddockMatcher:
    """Finds paddocks by name or position. `guesses` holds each name that was not exact."""

    def __init__(self, book: PaddockBook) -> None:
        self.book = book
        self.guesses: dict[str, str] = {}
        self._exact: dict[str, list[Claim]] = defaultdict(list)
        self._loose: dict[tuple[str, ...], list[Claim]] = defaultdict(list)
        self._claims: dict[str, tuple[list[Claim], bool]] = {}
        for key in book.paddocks:
            names = [row for row in book.names[key] if not row.alias]
            changes = [date.min, *(row.date or date.min for row in names[1:]), date.max]
            spans = list(zip(names, changes, changes[1:], strict=False))
            spans += [(row, row.date or date.min, date.max) for row in book.names[key] if row.alias]
            for row, start, end in spans:
                claim = Claim(key, start, end)
                self._exact[as_text(row.name).casefold()].append(claim)
                self._loose[loose_name(row.name)].append(claim)
        self._loose.pop((), None)

    def knows(self, name: str) -> bool:
        """Return whether any paddock has ever gone by a name, however it is spelt."""
        return name.casefold() in self._exact or loose_name(name) in self._loose

    def means_several(self, name: str) -> bool:
        """Return whether a name that no paddock has is a list of paddocks, or the whole farm."""
        parts = [part.strip() for part in _LIST_MARK.split(name.casefold())]
        return bool(_WHOLE_FARM.fullmatch(name.casefold())) or sum(map(self.knows, parts)) > 1

    def find(self, name: str, day: date) -> str:
        """Return the id of the paddock that a name means on a day.

        Names and aliases that hold on that day come first, then earlier and later ones.
        """
        name = tidy(name)
        if name not in self._claims:
            self._claims[name] = self._look_up(name)
        claims, guessed = self._claims[name]
        in_use = [claim for claim in claims if self.book.paddocks[claim.paddock_id].in_use(day)]
        own = [claim for claim in in_use if claim.start <= day < claim.end]
        found = {claim.paddock_id for claim in own or in_use}
        if len(found) != 1:
            raise self._no_match(name, day, found, claims)
        key = found.pop()
        if guessed and name not in self.guesses:
            self.guesses[name] = self.book.describe(key, day).name
        return key

    def locate(self, points: Sequence[tuple[float, float]], day: date) -> list[str | None]:
        """Return the id of the paddock that holds each (longitude, latitude), or None."""
        import shapely

        mapped = [paddock for paddock in self.book.on(day) if paddock.outline]
        if not mapped:
            raise InputError(
                f"the reading has a position but no paddock, and the farm has no map on {day}.\n"
                "Attach one with `swardcast add FARM paddocks MAP`, or add a paddock column."
            )
        # Where outlines overlap, the smallest is written last and wins.
        mapped.sort(key=lambda paddock: -paddock.area_ha)
        outlines = shapely.from_geojson([paddock.outline for paddock in mapped])
        hits = shapely.STRtree(shapely.points(points)).query(outlines, predicate="intersects")
        found: list[str | None] = [None] * len(points)
        for outline, point in hits.T.tolist():
            found[point] = mapped[outline].id
        return found

    def _look_up(self, name: str) -> tuple[list[Claim], bool]:
        if claims := self._exact.get(name.casefold()):
            return claims, False
        if claims := self._loose.get(loose_name(name)):
            return claims, True
        # A spreadsheet turns the name 1-2 into a date, and which way round is its own affair.
        parts = None if name.isdigit() else parse_date(name)
        if parts is None or re.fullmatch(r"\d+\W\d+", name):
            return [], True
        pairs = {(str(parts.day), str(parts.month)), (str(parts.month), str(parts.day))}
        return [claim for pair in pairs for claim in self._loose.get(pair, [])], True

    def _no_match(self, name: str, day: date, found: set[str], claims: list[Claim]) -> InputError:
        def names(keys: set[str]) -> list[str]:
            return sorted(self.book.describe(key, day).name for key in keys)

        if found:
            return InputError(
                f'"{name}" could be paddock {" or ".join(names(found))}.\nWrite the name in full.'
            )
        if claims:
            paddock = self.book.paddocks[claims[0].paddock_id]
            if paddock.valid_from and day < paddock.valid_from:
                reason, kin = f"it starts on {paddock.valid_from}", set(paddock.parents.split())
            else:
                reason = f"it ended on {paddock.valid_to}"
                kin = {k for k, row in self.book.paddocks.items() if paddock.id in row.parents}
            instead = f"use {listed(names(kin))}" if kin else "remove the row"
            return InputError(
                f"paddock {name} is not in use on {day}: {reason}.\nCheck the date, or {instead}."
            )
        if self.means_several(name):
            return InputError(
                f'"{name[:100]}" stands for several paddocks.\nGive each a row of its own.'
            )
        present = {plain(paddock.name): paddock.name for paddock in self.book.on(day)}
        wanted = _PREFIX.sub("", plain(name[:100])).strip()
        nearest = [present[each] for each in difflib.get_close_matches(wanted, present, cutoff=0)]
        return InputError(
            f'the farm has no paddock "{name[:100]}". The nearest names are {listed(nearest)}.\n'
            "Correct the name, or make it an alias: "
            f'swardcast paddocks alias FARM NAME "{name[:100]}"'
        )
