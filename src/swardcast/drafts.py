"""Writing a file whole or not at all, and clearing away the drafts of killed commands."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

UNUSED_KEPT_SECONDS = 24 * 3600  # another command may still be at work on a younger file
# Windows refuses to rename what is open, and a virus scanner opens each new file for a moment.
HELD_WAITS_SECONDS = (0.02, 0.1, 0.3, 0.6, 1)
_DRAFT = re.compile(r"\.swardcast-[0-9a-f]{16}\.part")


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if nothing goes wrong.

    A file that is not `durable` is quicker to write, but a power cut may leave it cut short.
    """
    draft = _new_draft(path.parent)
    try:
        yield draft
        if durable:
            flush(draft)
        move(draft, path)
    except OSError as error:
        # A full disk names no file, and the draft's name would mean nothing to the user.
        if error.errno and error.filename in (None, draft, str(draft)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty folder inside `parent`, and so on its disk, and delete it afterwards."""
    draft = _new_draft(parent)
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def move(source: Path, target: Path) -> None:
    """Rename a file or a folder at one stroke, over any file that is there."""
    for wait_s in HELD_WAITS_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(wait_s)
    try:
        source.replace(target)
    except PermissionError as error:
        cause = "It may be open in another program, such as Excel. Close it, and try again"
        raise PermissionError(error.errno, f"{error.strerror}. {cause}", str(target)) from error


def flush(path: Path) -> None:
    """Wait until a file is on the disk, so that a power cut after its renaming finds it whole."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def draft_in(folder: Path, mark: str) -> Path:
    """Return the place of the draft that 16 hexadecimal digits stand for."""
    return folder / f".swardcast-{mark}.part"


def drafts_in(folder: Path) -> list[Path]:
    """Return the files and folders that are being written in a folder, or that kills left."""
    return [path for path in folder.glob(".swardcast-*.part") if _DRAFT.fullmatch(path.name)]


def as_finished(path: Path) -> Path:
    """Return a path as it will be once the drafts in it are moved into the folders around them.

    >>> as_finished(Path("hill/.swardcast-0123456789abcdef.part/photos")).as_posix()
    'hill/photos'
    """
    return Path(*(part for part in path.parts if not _DRAFT.fullmatch(part)))


def is_abandoned(path: Path) -> bool:
    """Return whether a file, or all of a folder, has lain too long for any command to be at it."""
    try:
        last = max(each.lstat().st_mtime for each in (path, *path.rglob("*")))
    except OSError:
        return False
    return time.time() - last > UNUSED_KEPT_SECONDS


def discard(path: Path) -> None:
    """Delete a file or a folder, if it can be deleted."""
    with suppress(OSError):
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)


def _new_draft(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    _clear_drafts(folder, int(time.time() // 3600))
    return draft_in(folder, secrets.token_hex(8))


@lru_cache
def _clear_drafts(folder: Path, hour: int) -> None:
    """Look through a folder once an hour, and not for each of a thousand files written there."""
    for path in filter(is_abandoned, drafts_in(folder)):
        discard(path)
