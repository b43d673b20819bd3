"""A farm's stored photos: listing, showing and removing them.

Nothing here reads a picture, so it needs neither a model nor PyTorch.
"""

import hashlib
import re
from collections.abc import Iterable
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any

from swardcast.errors import InputError
from swardcast.farm.days import Day
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook, name_order
from swardcast.farm.records import Photo

MASSES = ("total", "green", "clover", "dead")
READINGS = [f"{name}_kg_dm_ha" if name in MASSES else name for name in Photo._fields[4:]]
REF_LENGTH = 12
PICTURE = re.compile(r"[0-9a-f]{12}(-[0-9a-f]{12})?\.jpg")


def listing(photos: Iterable[Photo], book: PaddockBook) -> list[dict[str, Any]]:
    """Return photos by day, paddock and name. `copy` and `overlay` name files under photos/."""
    rows = [
        {
            "id": ref(row),
            "date": row.date,
            "paddock": book.describe(row.paddock_id, row.date).name,
            "photo": row.name,
            **dict(zip(READINGS, row[-len(READINGS) :], strict=True)),
            **dict(zip(("copy", "overlay"), picture_names(row), strict=True)),
        }
        for row in sorted(photos, key=lambda row: (name_order(row.name), row.digest))
    ]
    return sorted(rows, key=lambda row: (row["date"], name_order(row["paddock"])))


def photo_list(folder: FarmFolder, on: Day | None = None) -> list[dict[str, Any]]:
    """Return the photos up to a day, each with what it showed to ground, before calibration."""
    with folder.store.snapshot() as stored:
        return listing(stored.read(Photo, until=folder.day(on)), PaddockBook.read(stored))


def shown(
    folder: FarmFolder, *, paddock: str | None = None, change: int | None = None, most: int
) -> list[dict[str, Any]]:
    """Return the photos that the last change added, if it is `change`, or else the latest ones."""
    today = folder.day(None)
    with folder.store.snapshot() as stored:
        book, last = PaddockBook.read(stored), stored.last_edit()
        if last and last.id == change and (added := stored.edited(Photo, last)[0]):
            return listing(added, book)
        if paddock is None:
            return listing(stored.newest(Photo, most, date.min, today), book)
        # A paddock that came of a split or a merge shows the photos of its ground before that.
        keys = [PaddockMatcher(book).find(paddock, today)]
        for key in keys:
            keys += [each for each in book.paddocks[key].parents.split() if each not in keys]
        own = [stored.newest(Photo, most, date.min, today, paddock_id=key) for key in keys]
    return listing(chain(*own), book)


def remove_photo(folder: FarmFolder, photo_id: str) -> int:
    """Take one photo out by its `id`, and return the change that `undo` takes back."""
    with folder.store.change("removal of a photo") as change:
        found = [row for row in change.read(Photo) if ref(row) == photo_id.strip().lower()]
        if not found:
            raise InputError(
                f'The farm has no photo with the id "{photo_id[:40]}". It may have been removed. '
                "`swardcast photo list FARM` lists them."
            )
        change.label = f"removal of the photo {found[0].name} of {found[0].date}"
        change.remove(found)
    return change.id


def ref(photo: Photo) -> str:
    """Return the id by which a user names a photo."""
    return _hash(photo.date, photo.paddock_id, photo.digest)


def picture_names(photo: Photo) -> tuple[str, str]:
    """Return the names of a photo's reduced copy and of its overlay, under `folder.photos`."""
    reading = _hash(photo.method, photo.model, float(photo.grass_cover), float(photo.clover_cover))
    return f"{_hash(photo.digest)}.jpg", f"{_hash(photo.digest)}-{reading}.jpg"


def picture_path(folder: FarmFolder, name: str) -> Path | None:
    """Return where one of those lies, or None if the name is not one or the file has gone."""
    path = folder.photos / name
    return path if PICTURE.fullmatch(name) and path.is_file() else None


def _hash(*parts: date | str | float) -> str:
    return hashlib.sha256(" ".join(map(str, parts)).encode()).hexdigest()[:REF_LENGTH]
