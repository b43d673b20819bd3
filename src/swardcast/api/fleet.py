"""Updating many farms at once."""

import os
import socket
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from swardcast.api.files import File, as_paths
from swardcast.api.outcome import Outcome
from swardcast.api.update import check_request, updated_parts
from swardcast.errors import InputError, file_trouble
from swardcast.farm.days import Day
from swardcast.farm.folder import FarmFolder
from swardcast.farm.paddocks import name_order

THREADS = 4  # threads overlap the waits for services; only processes bring more cores
KILLED = (
    "Its worker died each time, even with no other farm to do. Its records are whole. "
    "See the worker's log, and whether it ran out of memory."
)


@dataclass(frozen=True)
class FarmUpdate:
    """What one farm's update stored, and the cause if it did not finish."""

    farm: Path
    outcomes: list[Outcome] = field(default_factory=list)
    error: str | None = None

    @property
    def failures(self) -> list[str]:
        """The notes that tell of a service failing."""
        return [text for each in self.outcomes for text in getattr(each, "failures", ())]


def update_farms(
    farms: File | Iterable[File],
    *,
    start: Day | None = None,
    end: Day | None = None,
    only: str | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> list[FarmUpdate]:
    """Update farms as `api.update.update` does one. A farm's failure raises no error.

    Parameters
    ----------
    farms : path or list of paths
        Farms, or folders that hold farms. The results are in this order.
    threads : int, optional
        How many farms to update at once. By default, four.
    scheduler : text, optional
        The address of a Dask cluster to use in place of threads. Its workers must be on this
        computer.
    """
    found = find_farms(farms)
    return list(updates(found, start, end, only, threads=threads, scheduler=scheduler))


def find_farms(named: File | Iterable[File]) -> list[Path]:
    """Return each farm once. A folder that is no farm stands for the farms directly in it."""
    found: dict[object, Path] = {}
    for path in as_paths(named):
        for farm in _farms_in(path) or [path]:
            found.setdefault(_identity(farm), farm)
    return list(found.values())


def updates(
    farms: list[Path],
    start: Day | None,
    end: Day | None,
    only: str | None,
    *,
    threads: int | None,
    scheduler: str | None,
) -> Iterator[FarmUpdate]:
    """Yield each farm's update as soon as it and all before it are done."""
    from swardcast.workers import check_workers, run_tasks

    first, last = check_request(start, end, only)
    check_workers(threads, scheduler)
    if len(farms) == 1 and scheduler is None:
        # On this thread it can show its own progress, and be interrupted at once.
        yield _update(farms[0], first, last, only, None)
        return
    with TemporaryDirectory(prefix="swardcast-", ignore_cleanup_errors=True) as scratch:
        tally = Path(scratch).absolute()
        # A worker has a working directory of its own.
        names = {farm.absolute() if scheduler else farm: farm for farm in farms}
        finished = run_tasks(
            partial(_update, first=first, last=last, only=only, tally=tally),
            names,
            "Updating farms",
            total=len(names),
            threads=None if scheduler else threads or THREADS,
            scheduler=scheduler,
            check=partial(_check_worker, socket.gethostname(), tally),
            if_killed=partial(FarmUpdate, error=KILLED),
        )
        yield from _in_order(finished, names)


def _in_order(
    finished: Iterator[tuple[Path, FarmUpdate]], names: dict[Path, Path]
) -> Iterator[FarmUpdate]:
    """If the cluster is lost on the way, that is the error of each farm that was left."""
    early: dict[Path, FarmUpdate] = {}
    lost = None
    for place, (path, name) in enumerate(names.items()):
        while path not in early and not lost:
            try:
                early.update([next(finished)])
            except InputError as error:
                if not place and not early:
                    raise
                lost = str(error)
        yield replace(early.pop(path, FarmUpdate(path, error=lost)), farm=name)
    next(finished, None)  # which closes the pool


def _update(
    farm: Path, first: date | None, last: date | None, only: str | None, tally: Path | None
) -> FarmUpdate:
    from swardcast.traffic import Traffic

    outcomes: list[Outcome] = []
    try:
        for outcome in updated_parts(FarmFolder.existing(farm), first, last, only, Traffic(tally)):
            outcomes.append(outcome)
    except InputError as error:
        return FarmUpdate(farm, outcomes, str(error))
    except OSError as error:
        return FarmUpdate(farm, outcomes, file_trouble(error))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error}, in {Path(frame.filename).name}:{frame.lineno}"
        return FarmUpdate(farm, outcomes, f"swardcast has a fault ({cause}). Please report it.")
    return FarmUpdate(farm, outcomes)


def _check_worker(host: str, tally: Path) -> str | None:
    """Return why a worker may not open the farms. SQLite's WAL needs memory that all can share."""
    if socket.gethostname() == host and os.access(tally, os.W_OK):
        return None
    return (
        f"A worker on {socket.gethostname()} does not share this computer's files, and a farm's "
        "store can be damaged if two computers open it over a network.\n"
        f"Start every worker on {host}, as this user. To use several computers, give each its "
        "own farms."
    )


def _farms_in(path: Path) -> list[Path]:
    with suppress(OSError):
        if not _is_farm(path):
            shown = (each for each in path.iterdir() if not each.name.startswith("."))
            return sorted(filter(_is_farm, shown), key=lambda each: (name_order(each.name), each))
    return []


def _is_farm(path: Path) -> bool:
    """Either file will do, so that a farm that has lost the other is named and not passed over."""
    folder = FarmFolder(path)
    return os.path.lexists(folder.settings_file) or os.path.lexists(folder.store.path)


def _identity(path: Path) -> object:
    with suppress(OSError):
        if (found := path.stat()).st_ino:  # some disks number no files
            return found.st_dev, found.st_ino
    return os.path.normcase(os.path.realpath(path))
