"""Every stated limit on a file, tried at its real value through the command, under a memory cap.

A file past a limit must be refused quickly, by a message that names the limit, and change nothing.
Without --quick, some files just inside a limit are read too. The cap needs Linux.
"""

import os
import pkgutil
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx
from common import Targets, parser

from swardcast.farm.archive import attachments
from swardcast.farm.folder import FarmFolder

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from limits_files import outlines  # noqa: E402
from limits_trials import NOT_OF_FILES, REQUESTS, TRIALS, Trial  # noqa: E402

CAP_BYTES, MOST_SECONDS = 2_000_000_000, 10
# Unlike the usage that a parent is told, VmHWM starts afresh in a new program.
CAPPED = f"""
import atexit, pathlib, resource
resource.setrlimit(resource.RLIMIT_DATA, ({CAP_BYTES}, {CAP_BYTES}))
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
"""
COMMAND = "from swardcast.cli.main import main; main()"
# The cap counts memory that is set aside and never used, as by threads and by Arrow's own pool.
ENVIRONMENT = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
ENVIRONMENT["ARROW_DEFAULT_MEMORY_POOL"] = "system"


class Ran(NamedTuple):
    status: int
    said: str
    seconds: float
    peak_mb: float = float("nan")


def capped(words: str, code: str = COMMAND) -> list[str]:
    return [sys.executable, "-c", CAPPED + code, *words.split()]


def run(words: str, folder: Path, code: str = COMMAND) -> Ran:
    start = time.perf_counter()
    where = {"cwd": folder, "env": ENVIRONMENT, "timeout": 120}
    done = subprocess.run(capped(words, code), capture_output=True, text=True, **where)
    peak = re.search(r"VmHWM:\s*(\d+)", done.stdout)
    peak_mb = int(peak[1]) * 1024 / 1e6 if peak else float("nan")
    return Ran(done.returncode, done.stderr, time.perf_counter() - start, peak_mb)


def names_limit(said: str, limit: int) -> bool:
    forms = (f"{limit}", f"{limit / 1e6:g} MB", f"{limit / 1e9:g} GB")
    return any(re.search(rf"(?<![\d.]){form}(?!\.?\d)", said.replace(",", "")) for form in forms)


def state(folder: Path) -> list[object]:
    """Return what lies in a folder, and its farm's settings, files and records."""
    farm = FarmFolder(folder / "farm")
    with closing(sqlite3.connect(farm.store.path)) as database:
        records = list(database.iterdump())
    return [sorted(folder.iterdir()), farm.settings_file.read_bytes(), attachments(farm), records]


def value_of(constant: str) -> int:
    return pkgutil.resolve_name(f"swardcast.{constant}")


def refusal(label: str, limit: int, folder: Path, attempt: Callable[[], Ran], status: int) -> bool:
    """Print how an attempt was refused, and return whether all was as it should be."""
    before, ran = state(folder), attempt()
    faults = {
        f"status {ran.status}": ran.status != status,
        "a traceback": "Traceback" in ran.said,
        f"no word of the limit of {limit:,}": not names_limit(ran.said, limit),
        f"over {MOST_SECONDS} s": ran.seconds > MOST_SECONDS,
        "files changed": state(folder) != before,
    }
    found = [fault for fault, so in faults.items() if so]
    print(f"{'FAULT  ' if found else 'refused'} {figures(ran)}  {label}", flush=True)
    if found:
        print(f"        {', '.join(found)}: {ran.said.strip()[-400:]}")
    return not found


def figures(ran: Ran) -> str:
    return f"{ran.seconds:5.1f} s {ran.peak_mb:5.0f} MB".replace("nan MB", "      ")


@contextmanager
def beside(farm: Path) -> Iterator[Path]:
    """Give an empty folder with a copy of the farm in it."""
    with tempfile.TemporaryDirectory(dir=farm.parent) as folder:
        yield shutil.copytree(farm, Path(folder, "farm")).parent


def past(trial: Trial, name: str, farm: Path) -> bool:
    limit = value_of(trial.constant)
    with beside(farm) as folder:
        trial.make(folder / name, limit + 1)
        words = trial.words.format(name)
        return refusal(
            f"{trial.constant}, {name}", limit, folder, partial(run, words, folder), trial.status
        )


def inside(trial: Trial, name: str, farm: Path) -> bool:
    with beside(farm) as folder:
        trial.make(folder / name, int(0.99 * value_of(trial.constant)))
        ran = run(trial.words.format(name), folder)
    print(f"{'FAULT  ' if ran.status else 'read   '} {figures(ran)}  {trial.constant}, {name}")
    if ran.status:
        print(f"        status {ran.status}: {ran.said.strip()[-400:]}")
    return not ran.status


def post(url: str, body: dict) -> Ran:
    reply = httpx.post(url, **body, timeout=60, trust_env=False)
    return Ran(reply.status_code, reply.text, reply.elapsed.total_seconds())


def uploads(requests: list[tuple], farm: Path) -> Iterator[bool]:
    """Send each request to a server of our own, on loopback."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    words = capped("serve --port 0 --home . --no-browser")
    with (
        beside(farm) as folder,
        subprocess.Popen(words, cwd=folder, env=ENVIRONMENT, **pipes) as app,
    ):
        try:
            address = app.stdout.readline().strip().rstrip("/")
            for constant, path, body, status in requests:
                limit = value_of(constant)
                attempt = partial(post, address + path, body(limit + 1))
                yield refusal(f"{constant}, {path}", limit, folder, attempt, status)
        finally:
            app.terminate()


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", default="", help="a pattern of the constants to try")
    given, targets = options.parse_args(), Targets()
    facts = tomllib.loads((ROOT / "docs/reference.toml").read_text(encoding="utf-8"))
    stated = {constant for group in facts["limits"].values() for constant in group}
    untried = stated ^ {*NOT_OF_FILES.split(), *(each[0] for each in (*TRIALS, *REQUESTS))}
    targets.check(f"limits with no trial, or not stated {sorted(untried)}", len(untried), at_most=0)
    chosen = [trial for trial in TRIALS if re.search(given.only, trial.constant)]
    with tempfile.TemporaryDirectory() as scratch:
        folder, farm = Path(scratch), Path(scratch, "farm")
        stopped = "MemoryError" in run("", folder, f"bytearray({CAP_BYTES})").said
        targets.check("the cap stops a program that asks for more", stopped, at_least=1)
        outlines(folder / "map.geojson", 100)
        run("init farm --paddocks map.geojson --region nz", folder)
        refused = [past(trial, name, farm) for trial in chosen for name in trial.names.split()]
        refused += uploads([each for each in REQUESTS if re.search(given.only, each[0])], farm)
        targets.check(
            f"faults in {len(refused)} files past a limit", refused.count(False), at_most=0
        )
        if not given.quick:
            read = [inside(trial, name, farm) for trial in chosen for name in trial.inside.split()]
            targets.check(
                f"faults in {len(read)} files just inside a limit", read.count(False), at_most=0
            )
    targets.finish()


if __name__ == "__main__":
    main()
