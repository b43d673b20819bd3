"""A simulated farm, built by the steps that a user would take."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from swardcast.api import demo_files
from swardcast.api.farm import Farm, File
from swardcast.drafts import as_finished, move, replacing, scratch_folder
from swardcast.errors import InputError
from swardcast.farm.clock import farm_today
from swardcast.farm.folder import FarmFolder, is_vacant
from swardcast.farm.settings import make_settings
from swardcast.simulate.climate import CLIMATES
from swardcast.simulate.farm import SimulatedFarm
from swardcast.simulate.sensor_files import FRAME_WIDTH_M

NAME = "Demo farm (simulated)"
FILES = "files"
SEAL = "demo.json"  # a hash of each file that the demo made, and may therefore delete
UNWRITTEN = "unwritten"  # in place of a hash
MEND = "Nothing was changed. Give the demo a new folder, as in `swardcast demo another-demo`."
# What writes each kind's files, and the options that add them. The classic method is the one that
# needs no download. Imagery comes last, since adding it runs the twin on all that is there.
SENSORS: dict[str, tuple[Callable[[SimulatedFarm, Path], None], dict[str, Any]]] = {
    "photos": (demo_files.photos, {"method": "classic", "frame_width_m": FRAME_WIDTH_M}),
    "lidar": (demo_files.flights, {}),
    "imagery": (demo_files.images, {}),
}
QUESTIONS = ("status", "forecast", "score", "nitrogen", "plan", "report")


class Step(NamedTuple):
    """A command's words after `swardcast`, and the Python call that does the same.

    The first steps work on a draft inside the demo's folder. As text, they name the folder itself.
    """

    words: list[str]
    call: Callable[[], object]

    def __str__(self) -> str:
        words = ["swardcast", *(str(as_finished(Path(word))) for word in self.words)]
        return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(words)


def demo(
    folder: File = "demo-farm", *, run: Callable[[Step], object] = lambda step: step.call()
) -> Path:
    """Build a simulated farm whose records end yesterday, and return the path of its report.

    The folder must be new, empty, or an earlier demo that nobody has changed. `run` is handed
    each step in turn, and carries it out.
    """
    path = Path(folder)
    _clear(path)
    region = CLIMATES[demo_files.CLIMATE].region
    today = farm_today(make_settings({"region": region}))
    # Records are made aside: after a kill, nobody could tell the demo's from a user's own.
    with scratch_folder(path) as draft:
        _build(draft, demo_files.simulated_farm(today), region, run)
        made = _contents(draft)
        if not is_vacant(path):
            raise InputError(f"Something else has been put into {path} meanwhile. {MEND}")
        _seal(path, made | {"reports": "", f"reports/{today}.html": UNWRITTEN})
        _move_in(draft, path)
    farm = Farm(path)
    for name in QUESTIONS:
        run(Step([name, _word(path)], getattr(farm, name)))
    page = farm.report()
    _seal(path, made | _hashes(path, [page.parent, page]))
    return page


def _build(
    path: Path, simulated: SimulatedFarm, region: str, run: Callable[[Step], object]
) -> None:
    # `init` wants an empty folder, so the files begin outside it.
    with TemporaryDirectory(prefix="swardcast-") as outside:
        files = simulated.write(outside)
        words = ["init", _word(path), "--paddocks", str(files["map"]), "--region", region]
        run(Step(words, partial(Farm.create, path, files["map"], region)))
        shutil.copytree(outside, path / FILES)
    farm = Farm(path)
    farm.change_settings({"name": NAME})
    kinds = [kind for kind in files if kind not in ("map", "paddocks")]
    for step in _imports(farm, simulated, kinds):
        run(step)


def _imports(farm: Farm, simulated: SimulatedFarm, kinds: list[str]) -> Iterator[Step]:
    for kind in kinds:
        file = farm.path / FILES / f"{kind}.csv"
        yield Step(["add", _word(farm.path), kind, _word(file)], partial(farm.add, kind, file))
    for kind, (write, options) in SENSORS.items():
        folder = farm.path / FILES / kind
        write(simulated, folder)
        words = ["add", _word(farm.path), kind, _word(folder)]
        for name, value in options.items():
            words += [f"--{name.replace('_', '-')}", str(value)]
        yield Step(words, partial(farm.add, kind, folder, **options))


def _move_in(draft: Path, path: Path) -> None:
    # File by file, since Windows will not rename a folder while a scanner has any of it open.
    for file in [each for each in draft.glob("*/**/*") if each.is_file()]:
        (target := path / file.relative_to(draft)).parent.mkdir(parents=True, exist_ok=True)
        move(file, target)
    FarmFolder(path).take_over(FarmFolder(draft))


def _seal(path: Path, hashes: dict[str, str]) -> None:
    with replacing(path / SEAL) as draft:
        draft.write_text(json.dumps({NAME: hashes}, indent=1), encoding="utf-8")


def _word(path: Path) -> str:
    """Return a path that cannot be taken for an option."""
    return str(path.absolute() if str(path).startswith("-") else path)


def _clear(path: Path) -> None:
    """Empty an untouched demo, and refuse any other folder that holds something."""
    if is_vacant(path):
        return
    sealed = None
    with suppress(OSError, ValueError, KeyError, TypeError):
        sealed = dict(json.loads((path / SEAL).read_bytes())[NAME])
    if sealed is None:
        raise InputError(f"{path} is there already, and is not a demo. {MEND}")
    found = _contents(path)
    changed = [name for name in found if sealed.get(name) not in (found[name], UNWRITTEN)]
    if changed:
        raise InputError(f"{path} has been used since the demo made it: see {changed[0]}. {MEND}")
    # The folder itself stays, since it may be the working directory. The seal goes last.
    for entry in sorted(path.iterdir(), key=lambda entry: entry.name == SEAL):
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()


def _contents(path: Path) -> dict[str, str]:
    """Return a hash of everything in a farm but its cache, and what a killed command leaves."""
    folder = FarmFolder(path)
    index, log = (Path(f"{folder.store.path}-{ending}") for ending in ("shm", "wal"))
    return _hashes(
        path,
        (
            entry
            for entry in sorted(path.rglob("*"))
            if entry not in (path / SEAL, index)
            and not entry.is_relative_to(folder.cache)
            and as_finished(inside := entry.relative_to(path)) == inside
            and (entry != log or log.stat().st_size)
        ),
    )


def _hashes(path: Path, entries: Iterable[Path]) -> dict[str, str]:
    return {
        entry.relative_to(path).as_posix(): (
            hashlib.sha256(entry.read_bytes()).hexdigest() if entry.is_file() else ""
        )
        for entry in entries
    }
