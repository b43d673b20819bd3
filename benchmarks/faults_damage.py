"""Emptying, cutting short and garbling each kind of file that swardcast reads back."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

import faults_rig as rig
from faults_commands import ON
from faults_web import request

import swardcast
from swardcast import extras

Found = tuple[Counter[str], list[str]]
HARMS = ("emptied", "cut short", "garbled", "one bit turned")
DAMAGED = "farm.sqlite is damaged.*Restore it from a backup"


def harm(path: Path, how: str, seed: int = 0) -> None:
    """Damage a file."""
    content, rng = bytearray(path.read_bytes()), random.Random(f"{path.name} {seed}")
    at = rng.randrange(len(content))
    if how == "garbled":
        content[at : at + 64] = rng.randbytes(len(content[at : at + 64]))
    elif how == "one bit turned":
        content[at] ^= 1
    else:
        del content[at if how == "cut short" else 0 :]
    path.write_bytes(content)


def to_the_farm(command: rig.Command, start: Path, quick: bool) -> Found:
    """Run a command on a damaged store, a later version's, and damaged settings."""
    store, settings = Path("farm/farm.sqlite"), Path("farm/farm.toml")

    def newer() -> None:
        with closing(sqlite3.connect(store)) as connection:
            connection.execute("PRAGMA user_version = 99")

    def overwrite_tables() -> None:
        content = store.read_bytes()
        store.write_bytes(content[:100] + random.Random(0).randbytes(len(content) - 100))

    spoilers = [
        (newer, "has format 99.*Upgrade swardcast"),
        (partial(harm, settings, "emptied"), r"farm\.toml"),
        (partial(harm, store, "emptied"), DAMAGED),
        (partial(harm, store, "cut short"), DAMAGED),
        (overwrite_tables, DAMAGED),
        (store.unlink, DAMAGED),
        (partial(harm, settings, "garbled"), r"farm\.toml"),
    ]
    ends, wrong = Counter[str](), []
    for spoil, cause in spoilers[: 3 if quick else None]:
        rig.lay_out(start)
        spoil()
        before = store.exists() and store.read_bytes()
        ended = rig.forked(lambda: rig.call(command))
        ends["refused" if ended.status else "unharmed"] += 1
        # Some commands need no settings.
        needless = not ended.status and "toml" in cause
        unchanged = "toml" in cause or before == (store.exists() and store.read_bytes())
        if not needless and not (ended.explains(cause) and unchanged):
            wrong.append(f"{cause}: {ended.status}, {ended.err[-600:]}")
    return ends, wrong


def trials(scratch: Path, quick: bool) -> dict[str, Callable[[], Found]]:
    """Return the trials that are of one kind of file, by name."""
    given, seeds = scratch / "given", range(1 if quick else 3)
    predict = f"satellite predict farm/models/mass.npz {given}/samples.csv -o out/mass.csv"
    analyse = f"photo analyse {given}/0.jpg"
    inside = partial(_inside_the_farm, scratch)
    status, series = f"status farm {ON} --json", f"satellite series farm {ON} --json"
    found = {
        "saved answers": partial(inside, status, "cache/answers/*", "", seeds),
        "checkpoints": partial(inside, status, "cache/twin*/*", "", range(1)),
        "calibrations": partial(inside, status, "cache/calibration/*", "", seeds),
        "measured images": partial(inside, series, "cache/imagery/*", "", seeds),
        "stored images": partial(inside, series, "imagery/*.tif", r"\.tif is damaged", seeds),
        "photos and height maps": partial(inside, status, "[ph]*/*", "", range(1)),
        "a user's model": partial(inside, predict, "models/*", "mass.npz .* damaged", range(10)),
        "compiled code": partial(_compiled, scratch, f"{analyse} --method classic", quick),
        "shipped models": partial(_shipped, scratch, quick),
    }
    if extras.installed("neural"):
        found["backbone"] = partial(_backbone, scratch)
    return {f"damage: {name}": trial for name, trial in found.items()} | {
        "garbled rows: five commands": partial(_store_pages, scratch, 10 if quick else 150)
    }


def _judge(ends: Iterable[tuple[str, rig.Ended, rig.Ended]], cause: str) -> Found:
    """Each run must give the very answer of a whole file, or refuse and name the cause."""
    tally, wrong = Counter[str](), []
    for what, whole, ended in ends:
        tally["refused" if ended.status else "unharmed"] += 1
        same = not whole.status and (ended.status, ended.out) == (0, whole.out)
        if not (same or (cause and ended.explains(cause))):
            wrong.append(f"{what}: {ended.status}, {ended.err[-600:] or 'another answer'}")
    return tally, wrong if tally else ["there was no such file"]


def _inside_the_farm(scratch: Path, line: str, files: str, cause: str, seeds: range) -> Found:
    def answer() -> rig.Ended:
        ended = rig.forked(lambda: rig.call(command))
        written = (path.read_text(encoding="utf-8") for path in Path("out").iterdir())
        return ended._replace(out="".join([ended.out, *written]))

    rig.lay_out(scratch / "start")
    rig.warm_up(command := rig.Command(line, line))
    whole, ends = answer(), []
    # What is saved further along the way would hide the damage.
    if "answers" not in files:
        shutil.rmtree("farm/cache/answers" if "cache" in files else "farm/cache", True)
    shutil.rmtree(start := scratch / "cached", ignore_errors=True)
    shutil.copytree(".", start)
    for how in HARMS:
        for seed in seeds:
            rig.lay_out(start)
            if paths := list(Path("farm").glob(files)):
                for path in paths:
                    harm(path, how, seed)
                ends.append((how, whole, answer()))
    return _judge(ends, cause)


def _store_pages(scratch: Path, count: int) -> Found:
    """Garble the store within its rows. SQLite cannot tell every wrong figure from a right one."""

    def page() -> None:
        print(request("GET /f/farm/records/walks").text)

    def answer(command: rig.Command, content: bytes) -> rig.Ended:
        rig.lay_out(scratch / "start")
        store.write_bytes(content)
        ended = rig.forked(partial(rig.call, command))
        if Path("out/farm.zip").exists():  # whose answer is the rows that it holds
            with zipfile.ZipFile("out/farm.zip") as backup:
                backup.extractall("out/farm")
        written = {name: each for name, each in rig.contents().items() if name.startswith("out")}
        return ended._replace(out=f"{ended.out} {written}")

    lines = f"status farm {ON} --json", f"export farm {ON} -o out", "backup farm -o out/farm.zip"
    commands = [rig.Command(line.split()[0], line) for line in (*lines, "undo farm")]
    commands.append(rig.Command("a page", page))
    for command in commands:
        rig.lay_out(scratch / "start")
        rig.warm_up(command)
    ends, wrong, store = Counter[str](), [], Path("farm/farm.sqlite")
    whole = (scratch / "start" / store).read_bytes()
    sound = {command.name: answer(command, whole).out for command in commands}
    if any(answer(command, whole).out != sound[command.name] for command in commands):
        wrong.append("a sound store does not give the same answer twice")
    used = [at for at in range(100, len(whole) - 16) if whole[at]]
    for seed in range(count):
        at = (rng := random.Random(seed)).choice(used)
        command = commands[seed % len(commands)]
        ended = answer(command, whole[:at] + rng.randbytes(16) + whole[at + 16 :])
        if not ended.status:
            same = ended.out == sound[command.name]
            ends["the same" if same else f"silently different in {command.name}"] += 1
        elif ended.explains(DAMAGED):
            ends["refused"] += 1
        else:
            wrong.append(f"{command.name}, byte {at}: {ended.err[-600:]}")
    return ends, wrong


def _fresh(line: str, **variables: object) -> rig.Ended:
    """Run a command in a new process, which has loaded nothing yet."""
    done = subprocess.run(
        [sys.executable, "-m", "swardcast", *line.split()],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return rig.Ended(done.returncode, done.stdout, done.stderr)


def _compiled(scratch: Path, line: str, quick: bool) -> Found:
    rig.lay_out(scratch / "start")
    run = partial(_fresh, f"{line} --json", NUMBA_CACHE_DIR=scratch / "numba")
    whole, ends = run(), []
    for how, files in [("cut short", "*.nbi"), ("garbled", "*.nbc"), ("emptied", "*.nb?")]:
        if (paths := list((scratch / "numba").rglob(files))) and not (quick and ends):
            for path in paths:
                harm(path, how)
            ends.append((how, whole, run()))
    return _judge(ends, "")


def _shipped(scratch: Path, quick: bool) -> Found:
    given, package = scratch / "given", Path(swardcast.__file__).parent
    shutil.copytree(package, copy := scratch / "installed" / package.name)
    photo = f"photo analyse {given}/0.jpg"
    rig.lay_out(scratch / "start")
    rig.warm_up(rig.Command("maps", "heights simulate --size 16 --years 1 --every 4 -o maps.nc"))
    lines = {
        "satellite/models/prior.npz": f"satellite map prior farm {ON} -o out/map.tif",
        "photos/classic/shipped.npz": f"{photo} --method classic",
        "heights/forecaster/prior.npz": "heights forecast maps.nc --days 4 -o out/ahead.nc",
    } | ({"photos/learned/shipped.npz": photo} if extras.installed("neural") else {})
    ends = []
    for name, line in lines.items():
        for how in HARMS[1 : 2 if quick else 3]:
            shutil.copy(package / name, copy / name)
            harm(copy / name, how)
            ends.append((name, rig.Ended(1, "", ""), _fresh(line, PYTHONPATH=copy.parent)))
    return _judge(ends, "is damaged. Reinstall swardcast")


def _backbone(scratch: Path) -> Found:
    from swardcast.photos.learned import backbone

    (folder := scratch / "backbone").mkdir()
    line, ends = f"photo analyse {scratch}/given/0.jpg", []
    for how in HARMS[:3]:
        harm(Path(shutil.copyfile(backbone.find_weights(), folder / backbone.WEIGHTS)), how)
        ends.append((how, rig.Ended(1, "", ""), _fresh(line, **{backbone.FOLDER_VARIABLE: folder})))
    return _judge(ends, "model.safetensors .* damaged")
