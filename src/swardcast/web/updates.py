"""Fetching each farm's weather and imagery: daily, and when someone asks."""

import datetime as dt
import logging
import threading
from collections import deque

from swardcast.errors import InputError, file_trouble
from swardcast.farm.clock import farm_zone
from swardcast.web.farms import ServedFarm
from swardcast.web.state import LastUpdate

RETRY = dt.timedelta(hours=3)
NO_CONSENT = (
    "This farm has not agreed to fetching, which sends its location to outside services. "
    "It can agree under More, then Weather and imagery, on the computer that runs swardcast."
)


def is_due(served: ServedFarm, now: dt.datetime) -> bool:
    """Return whether a farm that allows fetching has had no good update on its own day."""
    state = served.state.read()
    if not state.may_fetch or not (last := state.last_update):
        return bool(state.may_fetch)
    if last.failed:
        return now - last.finished >= RETRY
    zone = farm_zone(served.farm.folder.settings)
    return last.finished.astimezone(zone).date() != now.astimezone(zone).date()


class Updates:
    """A queue that updates one farm at a time, on a thread that lasts while there is work."""

    def __init__(self) -> None:
        self._queue: deque[ServedFarm] = deque()
        self._lock = threading.Lock()

    def ask(self, served: ServedFarm) -> None:
        """Put a farm in the queue, unless it is there already."""
        if not served.state.read().may_fetch:
            raise InputError(NO_CONSENT)
        with self._lock:
            if served not in self._queue:
                self._queue.append(served)
                if len(self._queue) == 1:
                    threading.Thread(target=self._work, daemon=True).start()

    def is_running(self, served: ServedFarm) -> bool:
        """Return whether a farm's update is under way, or waiting its turn."""
        with self._lock:
            return served in self._queue

    def _work(self) -> None:
        while True:
            _update(self._queue[0])
            with self._lock:
                self._queue.popleft()
                if not self._queue:
                    return


def _update(served: ServedFarm) -> None:
    notes: list[str] = []
    failed = False
    for part in "weather", "imagery":
        # Consent may have been taken back since the farm joined the queue.
        if not served.state.read().may_fetch:
            return
        try:
            (outcome,) = served.farm.update(only=part)
            failed |= bool(getattr(outcome, "failures", ()))
            notes += [f"{part.capitalize()}: {outcome.added} new.", *outcome.notes]
        except (InputError, OSError) as error:
            notes.append(file_trouble(error) if isinstance(error, OSError) else str(error))
            failed = True
        except Exception:
            logging.exception("The update of %s has a fault.", served.path)
            failed, notes = True, [*notes, f"Fetching {part} ended in a fault of swardcast's."]
    finished = dt.datetime.now(dt.UTC)
    served.state.note_update(LastUpdate(finished=finished, failed=failed, notes=notes))
    served.changed.set()
