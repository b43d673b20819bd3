"""Opening a store's file, and saying in plain words why that or a write has failed."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from swardcast.errors import InputError, full_disk
from swardcast.farm.formats import FORMAT_VERSION, upgrade

WAIT_SECONDS = 60
# With less free than this, a failure to write is put down to the disk's being full.
NEARLY_FULL_BYTES = 100_000
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_DAMAGE_WORDS = ("no such", "Could not decode", "unsupported file format")


class DamagedError(InputError):
    """A store that cannot be read, whatever is tried."""

    @classmethod
    def of(cls, path: Path, cause: object) -> "DamagedError":
        """Return the error for a store, with the mend."""
        return cls(
            f"{path} is damaged ({cause}). Nothing was changed. Restore it from a backup, with "
            "`swardcast restore BACKUP.zip FARM` or under More > Backups."
        )


class UnreadableError(Exception):
    """A stored value that no release can have written."""


@contextmanager
def connected(path: Path, *, to_write: bool) -> Iterator[sqlite3.Connection]:
    """Yield a connection to a store in today's format. Closing it without a commit rolls back."""
    # SQLite would make a file that is missing.
    if not path.exists():
        raise DamagedError.of(path, "it is missing")
    with explained(path), closing(_open(path, to_write)) as connection:
        yield connection


@contextmanager
def explained(path: Path, written: Path | None = None) -> Iterator[None]:
    """Turn SQLite's errors into the user's, for work that writes to `written` or else to `path`."""
    try:
        yield
    except UnreadableError as error:
        raise DamagedError.of(path, error) from error
    except sqlite3.DatabaseError as error:
        if _name(error).startswith(_DAMAGE) or str(error).startswith(_DAMAGE_WORDS):
            # Python's message goes on to quote the garbled text, whole.
            raise DamagedError.of(path, str(error).partition(" with text ")[0]) from error
        if _is_full(error, written or path):
            raise InputError(f"{full_disk(written or path)} Nothing was changed.") from error
        if _name(error).startswith("SQLITE_BUSY"):
            raise InputError(
                f"Another program has held {path} for {WAIT_SECONDS} seconds. Nothing was "
                "changed. Let it finish, or close it, and try again."
            ) from error
        raise InputError(f"{written or path}: {error}. Nothing was changed.") from error


def _open(path: Path, to_write: bool) -> sqlite3.Connection:
    try:
        return _up_to_date(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None), path)
    except sqlite3.OperationalError as error:
        if to_write or not _is_full(error, path):
            raise
    # Sharing the store takes a file beside it. A reader that is alone for a moment needs none.
    copy = sqlite3.connect(":memory:", isolation_level=None)
    with closing(sqlite3.connect(path, WAIT_SECONDS)) as alone:
        alone.execute("PRAGMA locking_mode = EXCLUSIVE")
        alone.execute("PRAGMA user_version")
        alone.backup(copy)
    return _up_to_date(copy, path)


def _up_to_date(connection: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    try:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version < 1:
            raise DamagedError.of(path, "it holds no farm")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {version}, and this version reads up to "
                f"{FORMAT_VERSION}. Upgrade swardcast. Nothing was changed."
            )
        try:
            connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()
        except UnicodeDecodeError:  # of SQLite's message, which quotes the damage
            raise DamagedError.of(path, "its list of tables is garbled") from None
        if version < FORMAT_VERSION:
            upgrade(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _name(error: sqlite3.Error) -> str:
    return getattr(error, "sqlite_errorname", "")


def _is_full(error: sqlite3.Error, path: Path) -> bool:
    return _name(error) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE") or (
        _name(error).startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN"))
        and shutil.disk_usage(path.parent).free < NEARLY_FULL_BYTES
    )
