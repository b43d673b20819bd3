"""What the server keeps about a farm between runs.

It lies outside the farm's folder, which gets copied and sent to others: a copy must carry neither
the links nor the consent.
"""

import datetime as dt
import hashlib
import os
import secrets
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from swardcast.drafts import replacing
from swardcast.errors import file_trouble

Role = Literal["owner", "edit", "read"]
LinkRole = Literal["edit", "read"]


class LastUpdate(BaseModel):
    """How the latest fetch of weather and imagery ended."""

    finished: dt.datetime
    failed: bool
    notes: list[str]


class State(BaseModel):
    """`may_fetch` is None until it has been asked. The links work only while `shared`."""

    may_fetch: bool | None = None
    last_update: LastUpdate | None = None
    shared: bool = False
    keys: dict[LinkRole, str] = {}


def new_key() -> str:
    """Return the secret part of a link."""
    return secrets.token_urlsafe(24)


class StateFile:
    """One farm's state. It is read each time, so a revoked link ends in every running server.

    It is found by the farm's place and by a mark in its folder, so that neither a copy elsewhere
    nor a new farm in the same place inherits it.
    """

    def __init__(self, home: Path, farm: Path) -> None:
        self._folder, self._mark = home / ".serve", farm / ".serve-id"
        self._lock = threading.RLock()
        self._unkept: dict[str, LastUpdate] = {}

    def read(self) -> State:
        """Return the state. A missing or damaged file allows nothing."""
        # Windows cannot replace a file while it is being read.
        with self._lock, suppress(OSError, ValueError):
            kept = State.model_validate_json(self._path().read_bytes())
            return kept.model_copy(update=self._unkept)
        return State()

    def change(self, **fields: Any) -> None:
        """Store new values for some fields."""
        with self._lock:
            if not self._mark.exists():
                with replacing(self._mark) as draft:
                    draft.write_bytes(secrets.token_hex(16).encode())
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            state = self.read().model_copy(update=fields)
            with replacing(self._path()) as draft:
                draft.touch(mode=0o600)
                draft.write_text(state.model_dump_json(), encoding="utf-8")

    def note_update(self, last: LastUpdate) -> None:
        """Store how an update ended. If that fails, as on a full disk, remember it and why."""
        with self._lock:
            try:
                self.change(last_update=last)
                self._unkept = {}
            except OSError as error:
                trouble = {"failed": True, "notes": [*last.notes, file_trouble(error)]}
                self._unkept = {"last_update": last.model_copy(update=trouble)}

    def _path(self) -> Path:
        digest = hashlib.sha256(os.fsencode(self._mark) + self._mark.read_bytes()).hexdigest()
        return self._folder / f"{digest[:24]}.json"
