"""A farm on disk."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from swardcast.drafts import discard, draft_in, drafts_in, flush, move, scratch_folder
from swardcast.errors import NO_ROOM, InputError, full_disk
from swardcast.farm.connection import DamagedError
from swardcast.farm.days import Day, as_day
from swardcast.farm.store import Change, Store

if TYPE_CHECKING:
    from swardcast.farm.settings import Settings


class FarmFolder:
    """Where a farm's files lie. Make one per operation: it reads the settings once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings_file = path / "farm.toml"
        self.store = Store(path / "farm.sqlite")
        self.cache = path / "cache"
        self.imagery = path / "imagery"
        self.photos = path / "photos"
        self.heights = path / "heights"
        self.backups = path / "backups"
        self.models = path / "models"

    @classmethod
    def existing(cls, path: Path) -> "FarmFolder":
        """Return the folder of a farm that has been made already."""
        folder = cls(path)
        folder.take_waiting_settings()
        if folder.settings_file.is_file() and not folder.store.path.is_file():
            raise DamagedError.of(folder.store.path, "it is missing")
        if not folder.settings_file.is_file():
            mend = "Check the folder's name, or make a farm with `swardcast init`."
            if folder.store.path.is_file():
                mend = "Put that file back, or restore a backup with `swardcast restore`."
            raise InputError(f"{path} is not a farm: it has no {folder.settings_file.name}. {mend}")
        return folder

    @cached_property
    def settings(self) -> "Settings":
        """The checked contents of farm.toml."""
        from swardcast.farm.settings import load_settings

        return load_settings(self.settings_file)

    @property
    def name(self) -> str:
        """The farm's name: that in its settings, or else its folder's."""
        return self.settings.name or self.path.resolve().name

    def day(self, on: Day | None) -> date:
        """Return the day that a caller gave, or today on the farm."""
        if on is not None:
            return as_day(on)
        from swardcast.farm.clock import farm_today

        return farm_today(self.settings)

    def version(self) -> str:
        """Return a hash that differs after any change of the records or the settings."""
        with self.store.snapshot() as stored:
            revision = stored.revision
        return hashlib.sha256(revision.encode() + self.settings_file.read_bytes()).hexdigest()

    def await_settings(self, file: Path, revision: str) -> None:
        """Move in settings that come into force once the records have a revision.

        Two files cannot be replaced at one stroke. If a kill falls between them, whoever opens
        the farm next finishes the work.
        """
        flush(file)
        move(file, self._waiting(revision))

    def take_settings(self, revision: str) -> None:
        """Put into force the settings that wait for a revision, if any do."""
        with suppress(FileNotFoundError):
            move(self._waiting(revision), self.settings_file)

    @contextmanager
    def change_with_settings(self, label: str) -> Iterator[tuple[Change, Path]]:
        """Yield a change and a copy of farm.toml to edit. Both are stored, or neither."""
        revision = ""
        try:
            with self.store.change(label) as change, scratch_folder(self.path) as scratch:
                copy = Path(shutil.copy(self.settings_file, scratch))
                before = copy.read_bytes()
                yield change, copy
                if copy.read_bytes() != before:
                    self.await_settings(copy, revision := change.revision_after)
        finally:
            self.take_waiting_settings()
            discard(self._waiting(revision))

    def take_waiting_settings(self) -> None:
        """Finish the work of a command that was killed between the records and the settings."""
        if drafts_in(self.path):
            with suppress(InputError), self.store.snapshot() as stored:
                self.take_settings(stored.revision)

    def take_over(self, draft: "FarmFolder") -> None:
        """Move in a farm that was built aside, but for the folders that are here already."""
        with draft.store.snapshot() as stored:
            revision = stored.revision
        if self.store.path.exists():
            raise InputError(f"Another command has just made a farm in {self.path}.")
        self.await_settings(draft.settings_file, revision)
        for entry in sorted(draft.path.iterdir(), key=draft.store.path.__eq__):
            if not (self.path / entry.name).exists():
                move(entry, self.path / entry.name)
        self.take_settings(revision)

    def _waiting(self, revision: str) -> Path:
        return draft_in(self.path, hashlib.sha256(revision.encode()).hexdigest()[:16])


def is_vacant(path: Path) -> bool:
    """Return whether a place is free for a new farm: absent, or a folder with only drafts."""
    return not path.exists() or (path.is_dir() and {*path.iterdir()} <= {*drafts_in(path)})


@contextmanager
def building(target: Path) -> Iterator[FarmFolder]:
    """Build a farm aside and then move it to a vacant place, so that a failure leaves nothing."""
    nearest = next(place for place in (target, *target.parents) if place.exists())
    try:
        with scratch_folder(nearest) as scratch, named_as(scratch, target):
            yield (draft := FarmFolder(scratch))
            if nearest == target:
                # The empty folder may be somebody's working directory, so it stays.
                FarmFolder(target).take_over(draft)
            else:
                flush(draft.settings_file)
                target.parent.mkdir(parents=True, exist_ok=True)
                move(scratch, target)
    except OSError as error:
        if error.errno in NO_ROOM:
            raise InputError(full_disk(target)) from None
        raise InputError(f"{target}: {error.strerror or error}. Choose another folder.") from None


@contextmanager
def named_as(scratch: Path, shown: Path) -> Iterator[None]:
    """Have messages name a path that the user knows, in place of a scratch folder."""
    try:
        yield
    except InputError as error:
        error.args = (str(error).replace(str(scratch), str(shown)),)
        raise
