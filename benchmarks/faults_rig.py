"""Running a command in a forked copy of a warm process, and reading what it left on disk."""

import gc
import hashlib
import itertools
import json
import os
import re
import shutil
import signal
import sqlite3
import sys
import tempfile
import threading
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import typer

from swardcast import drafts
from swardcast.api.attachments import named_files
from swardcast.cli import main as cli
from swardcast.errors import InputError
from swardcast.farm import connection
from swardcast.farm.folder import FarmFolder
from swardcast.farm.store import TABLES

# Building the parser would otherwise be most of the cost of a run.
PARSER = typer.main.get_command(cli.app)
cli.app = PARSER.main
# What holds no record, and is in no state that a user could rely on.
PASSING = re.compile(
    r"(^|/)(cache|\.swardcast-\w+\.part)/|\.part$|-wal$|-shm$|(?i:unfinished)"
    r"|/_scenarios-"  # a run claims its folder with this file, empty at first
    r"|^out/demo/(files/|demo\.json)"  # the demo's made-up inputs, and their hashes
)
WRITE = "<write>"
STAMP = re.compile(
    r"(?!2025-09-2)\d{4}-\d\d-\d\d-\d{6}|(?<=before-restore-)\w+|(?<=damaged-)\w+|(?<=\.serve/)\w+"
)


@dataclass
class Command:
    """A command's words, or a call, run in a copy of the folder that `prepare` has altered.

    A `stepwise` one stores several changes, each whole. A `slow` one works long before it writes.
    A `threaded` one cannot be forked in the middle.
    """

    name: str
    run: str | Callable[[], object]
    prepare: Callable[[], object] = lambda: None
    stepwise: bool = False
    slow: bool = False
    threaded: bool = False


class Ended(NamedTuple):
    """A process's exit status, negative for a signal, and what it printed."""

    status: int
    out: str
    err: str

    def explains(self, cause: str) -> bool:
        """Return whether it refused with a message that names a cause."""
        return self.status == 2 and bool(re.search(cause, self.err)) and "Traceback" not in self.err


def call(command: Command) -> int:
    """Run a command in this process, and return its exit status."""
    try:
        if callable(command.run):
            command.run()
        else:
            sys.argv = ["swardcast", *command.run.split()]
            cli.main()
    except SystemExit as end:
        return int(end.code or 0)
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def warm_up(command: Command) -> None:
    """Load all that a command needs into this process, and have it forget the answers."""
    kept = os.dup(1), os.dup(2)
    with tempfile.TemporaryFile() as sink:
        _print_to(sink.fileno(), sink.fileno())
        status = call(command)
        _print_to(*kept)
        sink.seek(0)
        if status:
            raise RuntimeError(f"{command.name} fails with no fault:\n{sink.read().decode()}")
    if estimates := sys.modules.get("swardcast.api.estimates"):
        estimates._last_view.clear()
    drafts._clear_drafts.cache_clear()
    gc.freeze()  # or each child would copy the pages that a collection touches


def forked(work: Callable[[], int | None]) -> Ended:
    """Do some work in a child. If it returns None, the child goes on from here instead."""
    sys.stdout.flush()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        if not (child := os.fork()):
            _print_to(out.fileno(), err.fileno())
            if (status := work()) is None:
                raise _GoOnError
            _leave(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0), err.seek(0)
        return Ended(status, out.read().decode(), err.read().decode(errors="replace"))


def apart(work: Callable[[], Any]) -> Any:
    """Return, by way of JSON, what some work gives in a child."""
    return _answer(forked(partial(_tell, work)))


def die_in(seconds: float) -> None:
    """End this process as SIGKILL would, but exactly on time: the signal has no handler."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def die_at_write(number: int, delay_s: float, caches: bool) -> None:
    """End this process a little after it starts one of its writes, counted from 0."""
    writes = itertools.count()
    _on_writes(lambda: next(writes) == number and die_in(delay_s), caches)


def tell_writes(caches: bool) -> None:
    """Have this process print `WRITE` for each of its writes."""
    _on_writes(lambda: print(WRITE, file=sys.stderr), caches)


def _on_writes(act: Callable[[], object], caches: bool) -> None:
    """Act before each commit, and before a file here is made, renamed or deleted."""
    connect = sqlite3.connect

    def on_event(event: str, details: tuple[Any, ...]) -> None:
        if _is_write(event, details) and (caches or "cache" not in Path(str(details[0])).parts):
            act()

    def traced(path: Any, *more: Any, **options: Any) -> sqlite3.Connection:
        opened = connect(path, *more, **options)
        if path != ":memory:":
            opened.set_trace_callback(lambda statement: statement == "COMMIT" and act())
        return opened

    sqlite3.connect = traced
    sys.addaudithook(on_event)


def _is_write(event: str, details: tuple[Any, ...]) -> bool:
    writes = event in ("os.mkdir", "os.rename", "os.remove")
    writes |= event == "open" and bool(details[2] & (os.O_CREAT | os.O_RDWR))
    return writes and Path(str(details[0])).absolute().is_relative_to(Path.cwd())


def _tell(work: Callable[[], Any]) -> int:
    try:
        print("\n" + json.dumps(work()))
    except Exception:
        traceback.print_exc()
        return 1
    return 0


def _answer(ended: Ended) -> Any:
    if ended.status:
        raise RuntimeError(f"The trial itself failed:\n{ended.err}")
    return json.loads(ended.out.splitlines()[-1])


class _GoOnError(BaseException):
    pass


Attempt = Callable[[Callable[[], object]], Ended]


def attempts(command: Command, trials: Callable[[Attempt], Any], *, from_start: bool) -> Any:
    """Return what `trials` finds, given a way to run the command with a fault set up in it.

    Unless `from_start`, the command is run once up to its first write, and each attempt is a
    fork of it there. So the work that cannot harm anything is not done hundreds of times.
    """
    if from_start:
        return trials(lambda fault: forked(lambda: (fault(), call(command))[1]))
    waiting = [True]

    def at_first_write() -> None:
        if not waiting or threading.current_thread() is not threading.main_thread():
            return
        waiting.clear()
        with suppress(_GoOnError):
            _leave(_tell(partial(trials, lambda fault: forked(lambda: (fault(), None)[1]))))

    def hooked() -> int:
        opened = connection._open
        connection._open = lambda path, write: (write and at_first_write(), opened(path, write))[1]
        sys.addaudithook(lambda *event: waiting and _is_write(*event) and at_first_write())
        status = call(command)
        return 1 if waiting else status

    return _answer(forked(hooked))


def lay_out(source: Path) -> None:
    """Make the working folder a copy of another."""
    for entry in Path().iterdir():
        (shutil.rmtree if entry.is_dir() else Path.unlink)(entry)
    shutil.copytree(source, ".", dirs_exist_ok=True)


def listing() -> list[str]:
    """Return the working folder's files and drafts, but for the random parts of their names."""
    found = [
        STAMP.sub("", re.sub(r"[0-9a-f]{12,}", "", str(path)))
        for path in Path().rglob("*")
        if path.suffix == ".part" or (path.is_file() and path.stat().st_size)
    ]
    return sorted(name for name in found if not name.endswith("-shm"))


def litter() -> list[str]:
    """Return the drafts in the working folder, but for those that a cache's own limit bounds."""
    return [str(path) for path in Path().rglob("*.part") if "cache" not in path.parts]


def contents() -> dict[str, Any]:
    """Return each farm's rows and settings, and a hash of each other file, by name."""
    found: dict[str, Any] = {}
    for path in sorted(Path().rglob("*")):
        if path.name == "farm.sqlite" and "backups" not in path.parts:
            if not PASSING.search(str(path)):
                found[str(path.parent)] = _farm(path.parent)
        elif path.name == "farm.toml" and path.with_name("farm.sqlite").exists():
            continue
        elif path.is_file() and not PASSING.search(str(path)):
            found[STAMP.sub("", str(path))] = _digest(path)
    return found


def _farm(path: Path) -> list[str] | str:
    try:
        folder = FarmFolder.existing(path)
        with folder.store.change("a check that alters nothing") as change:
            store = change._connection
            rows = [
                f"{state} {row}"
                for kind in TABLES
                for state, some in (("in", change.read(kind)), ("kept", change.ever(kind)))
                for row in some
            ]
            rows += map(str, store.execute("SELECT * FROM receipts"))
            rows += map(str, store.execute("PRAGMA integrity_check"))
            rows += map(str, store.execute("SELECT label FROM changes").fetchall()[:-1])
        rows += [f"lacks {name}" for name in named_files(folder) if not (path / name).exists()]
        return [*sorted(rows), folder.settings_file.read_text(encoding="utf-8")]
    except InputError:
        return "unreadable"


def _digest(path: Path) -> str:
    if path.suffix == ".zip":
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return f"{archive.testzip()} {archive.namelist()}"
    if path.name == ".serve-id":  # which is random
        return f"{path.stat().st_size} bytes"
    if path.parent.name == ".serve":
        state = json.loads(path.read_bytes())
        last = state.pop("last_update")
        return f"{state}, updated: {bool(last and not last['failed'])}"
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _print_to(out: int, err: int) -> None:
    sys.stdout.flush(), sys.stderr.flush()
    os.dup2(out, 1), os.dup2(err, 2)


def _leave(status: int) -> None:
    sys.stdout.flush(), sys.stderr.flush()
    os._exit(status)
