"""Adding photos to a farm. They are read first, and then stored together as one change."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from swardcast import extras
from swardcast.api import photos
from swardcast.api.attachments import sweep
from swardcast.api.entries import Saved
from swardcast.api.imports import NamedFile
from swardcast.api.kinds import subject
from swardcast.api.outcome import Outcome
from swardcast.api.photo_records import READINGS, picture_names
from swardcast.drafts import replacing
from swardcast.errors import InputError
from swardcast.farm import records
from swardcast.farm.clock import farm_zone
from swardcast.farm.days import Day
from swardcast.farm.entries import listed, tidy
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook
from swardcast.photos.likeness import Album, digests
from swardcast.photos.method import CLASSIC, NO_CONTEXT, Context, Method
from swardcast.photos.overlay import jpeg, overlay, reduced
from swardcast.photos.placing import Fences, Place, day_taken
from swardcast.photos.reading import ASSUMED, Scale, SetAsideError, Tags, find_photos
from swardcast.photos.regrowth import Regrowth

SHIPPED = "shipped"
WITHOUT_NEURAL = (
    "The classic method was used, since the extra neural is not installed. Its covers "
    "count for little until walks bear them out, and its clover is not used. Install the extra "
    "and add the photos again for better figures."
)
ASSUMED_SCALE = f"{photos.ASSUMED_SCALE} If it was not, add the photos again with its height."
# Pictures take memory and every core, so a server reads one upload at a time.
one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Reading:
    """How the user asked for photos to be read."""

    scale: Scale = ASSUMED
    sward_height_cm: float | None = None
    method: str | None = None
    model: photos.File | None = None

    def __post_init__(self) -> None:
        Context(self.sward_height_cm)  # which checks it

    @property
    def falls_back(self) -> bool:
        """Whether the classic method stands in for a default that is not installed."""
        return not (self.method or self.model or extras.installed("neural"))

    @cached_property
    def name(self) -> str:
        """The method's name."""
        return CLASSIC if self.falls_back else photos.method_of(self.method, self.model)

    @cached_property
    def model_id(self) -> str:
        """What tells this fit of the method from others."""
        if self.model is None:
            return SHIPPED
        return hashlib.sha256(Path(self.model).read_bytes()).hexdigest()[:12]

    @cached_property
    def fitted(self) -> Method:
        """The method, loaded."""
        return photos.load(self.name, self.model) if self.model else _shipped(self.name)

    @property
    def notes(self) -> list[str]:
        """What the user did not choose, and should know."""
        return [WITHOUT_NEURAL] * self.falls_back + [ASSUMED_SCALE] * (self.scale == ASSUMED)

    def outranks(self, stored: records.Photo) -> bool:
        """Return whether a photo that the farm has should be read again."""
        if self.name != stored.method:
            return not self.falls_back
        return self != Reading()


_shipped = cache(photos.load)  # a server loads each once


class Waiting(NamedTuple):
    """A usable photo, by its place among the files, whose paddock or day the user must give."""

    number: int
    needs_paddock: bool
    needs_day: bool


class Added(NamedTuple):
    """What an import stored, and the photos that it could not place."""

    saved: Saved
    waiting: list[Waiting]


def add_photos(
    folder: FarmFolder,
    files: Sequence[photos.File],
    *,
    on: Day | None = None,
    paddock: str | None = None,
    camera_height_m: float | None = None,
    frame_width_m: float | None = None,
    sward_height_cm: float | None = None,
    method: str | None = None,
    model: photos.File | None = None,
    preview: bool = False,
) -> Outcome:
    """Read photos, or folders of them, and store each in its paddock.

    `on` and `paddock` are for the photos whose tags do not show them. They overrule the tags, and
    an earlier import, only where all the photos would otherwise share one other day or paddock.
    A photo that the farm has is read again only if a scale, height, method or model is given.
    """
    named = [NamedFile(path, tidy(path.name)) for path in find_photos(files)]
    reading = Reading(Scale(camera_height_m, frame_width_m), sward_height_cm, method, model)
    saved, waiting = add_files(folder, named, reading, on=on, paddock=paddock, preview=preview)
    notes = [*saved.notes, *(reading.notes if saved.added + saved.replaced else ())]
    if waiting:
        options = ["--paddock NAME"] * any(each.needs_paddock for each in waiting)
        options += ["--date DATE"] * any(each.needs_day for each in waiting)
        notes.append(f"Add the photos that were not placed with {' and '.join(options)}.")
    if not saved.added + saved.replaced + saved.unchanged:
        raise InputError("\n".join([*notes, "Nothing was imported."]))
    return Outcome("photos", saved.added, saved.replaced, saved.unchanged, notes)


def add_files(
    folder: FarmFolder,
    files: Sequence[NamedFile],
    reading: Reading,
    *,
    on: Day | None = None,
    paddock: str | None = None,
    preview: bool = False,
) -> Added:
    """Do the work of `add_photos`, and return the photos that are left for the user to place."""
    day = None if on is None else folder.day(on)
    if day and day > folder.day(None):
        raise InputError(f"{day} has not come yet. Give the day on which the photos were taken.")
    with one_at_a_time:
        batch = _Batch(folder, reading, day, None if paddock is None else tidy(paddock), preview)
        batch.read(files)
        if overruled := batch.overruled():
            batch = replace(batch, overrule=overruled)
            batch.read(files)
        return Added(batch.store(), batch.waiting)


@dataclass
class _Batch:
    """One import. `overrule` holds "day" or "paddock" where the user's word outranks the tags."""

    folder: FarmFolder
    reading: Reading
    day: date | None
    paddock: str | None
    preview: bool
    overrule: Sequence[str] = ()

    def __post_init__(self) -> None:
        with self.folder.store.snapshot() as stored:
            self.book, self.known = PaddockBook.read(stored), stored.read(records.Photo)
        self.matcher, self.fences = PaddockMatcher(self.book), Fences(self.book)
        self.album = Album([row.digest for row in self.known])
        self.today, self.zone = self.folder.day(None), farm_zone(self.folder.settings)
        if self.paddock is not None and not self.matcher.knows(self.paddock):
            self._given_paddock(self.day or self.today)
        self.fresh: dict[records.Photo, list[records.Photo]] = {}  # each with those it replaces
        self.positions: dict[records.Photo, object] = {}  # of those that were read just now
        self.unchanged = 0
        self.waiting: list[Waiting] = []
        # What would place each usable photo if the user had said nothing.
        self.shown_days: set[date | None] = set()
        self.shown_paddocks: set[tuple[date, str | None]] = set()
        self.names_by_note: dict[str, list[str]] = defaultdict(list)  # {} stands for the names
        self.names_by_remark: dict[str, list[str]] = defaultdict(list)  # the method's own

    def read(self, files: Sequence[NamedFile]) -> None:
        """Read and place the files, and keep their pictures. No record is stored yet."""
        calls = photos.decoded_ahead(files, self.reading.fitted, self.reading.scale, to_show=True)
        for number, (file, call) in enumerate(zip(files, calls, strict=True)):
            try:
                self._take(number, file.name, call())
            except SetAsideError as reason:
                self.names_by_note[f"Set aside: {{}}. {reason}"].append(file.name)

    def overruled(self) -> list[str]:
        """Return what the user gave that every photo contradicts in the same way."""
        keys = {key for _, key in self.shown_paddocks}
        other_paddock = self.paddock is not None and len(keys) == 1 and None not in keys
        other_day = (
            self.day and len(self.shown_days) == 1 and not {None, self.day} & self.shown_days
        )
        return ["day"] * bool(other_day) + ["paddock"] * (
            other_paddock
            and any(self._given_paddock(day) != key for day, key in self.shown_paddocks)
        )

    def store(self) -> Saved:
        """Store the records as one change, unless this is a preview."""
        rows, change_id = list(self.fresh), None
        notes = [note.replace("{}", listed(names), 1) for note, names in self.names_by_note.items()]
        for remark, names in self.names_by_remark.items():
            notes.append(remark if len(names) == len(rows) > 1 else f"{listed(names)}: {remark}")
        if self.preview:
            notes += [f"{subject(row, self.book)}: {row.name}, {_showed(row)}" for row in rows]
            notes.append("This was a preview. Nothing was stored.")
        elif rows:
            label = f"photos from {listed([row.name for row in rows], most=3)}"
            with self.folder.store.change(label) as change:
                if PaddockBook.read(change).paddocks != self.book.paddocks:
                    raise InputError("The paddocks were changed meanwhile. Add the photos again.")
                change.remove(chain(*self.fresh.values()))
                change.put(rows)
            change_id = change.id
            sweep(self.folder)
        replaced = sum(map(bool, self.fresh.values()))
        return Saved("photos", len(rows) - replaced, replaced, self.unchanged, notes, change_id)

    def _take(self, number: int, name: str, decoded: photos.Decoded) -> None:
        tags, turns = decoded.photo.tags, digests(decoded.photo.pixels)
        taken = tags.taken.replace(tzinfo=None).isoformat(" ") if tags.taken else ""
        position = None if tags.latitude is None else (tags.latitude, tags.longitude)
        # One picture with two times or positions in its tags is taken for two photos.
        same = [
            row
            for row in map(self.known.__getitem__, self.album.find(turns))
            if _agree(row.taken, taken) and _agree(self.positions.get(row), position)
        ]
        if any(row in self.positions for row in same):
            self.unchanged += 1
            return
        if not (placed := self._place(number, name, tags, same)):
            return
        if same and not self.reading.outranks(same[0]):
            row = same[0]._replace(date=placed[0], paddock_id=placed[1])
        else:
            digest, taken = (same[0].digest, same[0].taken or taken) if same else (turns[0], taken)
            row = self._analysed((*placed, digest, name, taken), decoded)
        if row in same:
            self.unchanged += 1
            return
        self.fresh[row], self.positions[row] = same[:1], position
        for other in same[1:]:  # a split gave the photo to each part
            if placed == same[0][:2]:
                self.fresh[row._replace(date=other.date, paddock_id=other.paddock_id)] = [other]
            else:
                self.fresh[row].append(other)
        self.known.append(row)
        self.album.add(row.digest)

    def _place(
        self, number: int, name: str, tags: Tags, same: list[records.Photo]
    ) -> tuple[date, str] | None:
        """Return a photo's day and paddock, or None if it must wait for the user."""
        shown_day = same[0].date if same else day_taken(tags, self.zone, self.today)
        day = self.day if "day" in self.overrule else shown_day or self.day
        if same and day and self.book.paddocks[same[0].paddock_id].in_use(day):
            shown = Place(same[0].paddock_id)
        else:
            shown = self.fences.place(tags, day or self.today)
        self.shown_days.add(shown_day)
        self.shown_paddocks.add((day or self.today, shown.paddock_id))
        needs_paddock = shown.paddock_id is None and self.paddock is None
        if needs_paddock or day is None:
            no_day = (
                f"a date that cannot be right, {tags.taken:%Y-%m-%d}" if tags.taken else "no date"
            )
            doubts = [no_day] * (day is None) + [shown.doubt] * needs_paddock
            self.names_by_note[f"Not placed: {{}}, with {' and '.join(doubts)}."].append(name)
            self.waiting.append(Waiting(number, needs_paddock, day is None))
            return None
        given = None if self.paddock is None else self._given_paddock(day)
        key = (given if "paddock" in self.overrule else shown.paddock_id or given) or ""
        source = "the farm had them" if same else "their tags put them"
        if shown_day and self.day not in (None, shown_day):
            self._note_clash(name, "day", f"{source} on {shown_day}")
        if shown.paddock_id and given not in (None, shown.paddock_id):
            other = self.book.describe(shown.paddock_id, day).name
            self._note_clash(name, "paddock", f"{source} in paddock {other}")
        return day, key

    def _note_clash(self, name: str, what: str, shown: str) -> None:
        if what in self.overrule:
            note = f"Given the {what} that you chose, though {shown}: {{}}."
        else:
            note = f"Left where {shown}: {{}}. To change their {what}, add them on their own."
        self.names_by_note[note].append(name)

    def _given_paddock(self, day: date) -> str:
        try:
            return self.matcher.find(self.paddock or "", day)
        except InputError as error:
            raise InputError(str(error)[:1].upper() + str(error)[1:]) from None

    def _analysed(
        self, head: tuple[date, str, str, str, str], decoded: photos.Decoded
    ) -> records.Photo:
        """Return a photo's record, given its day, paddock, digest, name and time."""
        reading = self.reading
        weather = (
            self._regrowth.context(head[1], head[0]) if reading.name == CLASSIC else NO_CONTEXT
        )
        context = replace(weather, sward_height_cm=reading.sward_height_cm)
        seen = reading.fitted.analyse(decoded.photo, context)
        found: dict[str, Any] = {"method": reading.name, "model": reading.model_id}
        found |= photos.figures(decoded.photo, seen) | {"sward_height_cm": reading.sward_height_cm}
        row = records.Photo(*head, *(found[column] for column in READINGS[1:]))
        for remark in seen.notes:
            self.names_by_remark[remark].append(row.name)
        if not self.preview:
            pictures = reduced(decoded.shown), overlay(decoded.shown, seen.mask)
            for name, pixels in zip(picture_names(row), pictures, strict=True):
                with replacing(self.folder.photos / name) as draft:
                    draft.write_bytes(jpeg(pixels))
        return row

    @cached_property
    def _regrowth(self) -> Regrowth:
        with self.folder.store.snapshot() as stored:
            removals: list[Any] = [*stored.read(records.Cut), *stored.read(records.Grazing)]
            weather = stored.read(records.WeatherDay)
        return Regrowth(self.book, removals, weather, self.folder.settings.latitude)


def _agree(first: object, second: object) -> bool:
    return not (first and second) or first == second


def _showed(row: records.Photo) -> str:
    return f"{row.total:.0f} kg DM/ha to ground, {row.clover_share:.0%} clover"
