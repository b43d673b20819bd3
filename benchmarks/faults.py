"""Kills, full disks, a cut network and damaged files, against every command that writes.

The farm and all files are simulated, and the services are mocks on loopback. It needs POSIX, and
the right to mount a tmpfs: without that, a limit on the size of files stands in for a full disk.
FAULTS_ONLY, a regular expression such as "kills: add", picks some of the trials.
"""

import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

# A pool of threads does not outlive a fork.
os.environ |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "NUMBA")}
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import faults_commands as commands
import faults_damage as damage
import faults_rig as rig
import faults_web as web
from common import Targets, options
from faults_network import CUTS, Network
from interfaces_report import _commands

from swardcast import extras
from swardcast.api.attachments import sweep
from swardcast.farm.folder import FarmFolder

FREE_KB = (0, 4, 32, 40, 48, 64, 100, 200, 300, 400, 600, 4000)
MOST_RERUNS = 6
KILLS, LEAST_DURING = 200, 0.05
NEEDING_NO_RECORDS = "restore|shortcut|/backups|/setup|/phone/|/consent"
Trials = dict[str, Callable[[], damage.Found]]


class Case:
    """A command, with the folder as it is before it and after it."""

    def __init__(self, command: rig.Command, scratch: Path) -> None:
        self.command, self.scratch, self.start = command, scratch, scratch / "prepared"
        rig.lay_out(scratch / "start")
        command.prepare()
        shutil.rmtree(self.start, ignore_errors=True)
        shutil.copytree(".", self.start)
        self.files, self.old = rig.listing(), rig.contents()
        rig.lay_out(self.start)
        rig.warm_up(command)
        self.new = rig.contents()

    def outcome(self) -> str:
        """Return "old", "new", "part" where some whole files are new, or else what is wrong."""
        now = rig.contents()
        if now in (self.new, self.old):
            return "new" if now == self.new else "old"
        for name in now.keys() | self.old.keys() & self.new.keys():
            found, old, new = (each.get(name) for each in (now, self.old, self.new))
            between = self.command.stepwise and isinstance(found, list)
            if found not in (old, new) and not (between and _on_the_way(old, found, new)):
                return f"{name} is neither the old one nor the new"
        return "part"

    def rerun(self) -> list[str]:
        """Run the command again a day later, and return what is wrong then."""
        stored = rig.contents().get("farm") == self.new.get("farm") != self.old.get("farm")
        for path in Path().rglob("*"):
            os.utime(path, (0, 0))
        made = (self.new.keys() - self.old.keys()) & rig.contents().keys()
        if any(isinstance(self.new[name], list) for name in made) and self.command.name != "demo":
            return []  # a farm that stands whole is not made twice
        ended = rig.forked(lambda: rig.call(self.command))
        if ended.status and not (stored and ended.explains("")):
            return [f"the next run fails: {ended.err}"]
        wrong = [] if stored or self.outcome() == "new" else ["the next run does not finish it"]
        if Path("farm").exists():
            sweep(FarmFolder(Path("farm")))
        return wrong + [f"{name} is left for good" for name in rig.litter()]


def _on_the_way(old: list[str] | None, found: list[str], new: list[str]) -> bool:
    """Return whether a farm has only old and new rows. A new farm's settings may yet change."""
    if old is None:
        return {*found[:-1]} <= {*new} and bool(tomllib.loads(found[-1]))
    return len(old) <= len(found) and {*found} <= {*old, *new}


def kills(case: Case, count: int) -> damage.Found:
    """Kill a command at random moments, and return where they landed and what went wrong."""
    kept, rng = case.scratch / "killed", random.Random(case.command.name)
    shutil.rmtree(kept, ignore_errors=True)
    only_caches = case.old == case.new

    def trials(attempt: rig.Attempt) -> tuple[dict[str, int], list[str]]:
        shutil.copytree(".", start := kept / "start")
        landed, wrong, layouts = Counter[str](), [], set()
        files, began = rig.listing(), time.perf_counter()
        steps = attempt(partial(rig.tell_writes, only_caches)).err.count(rig.WRITE)
        span_s = time.perf_counter() - began
        # A commit is over so soon that it may take more kills to land enough within it.
        while len(wrong) < count and landed.total() < count * (
            1 if landed["during"] >= count * LEAST_DURING else 4
        ):
            rig.lay_out(start)
            # Writing takes a small part of a run, so most moments are drawn just after one starts.
            if aimed := rng.random() < 0.75:
                delay_s = 10 ** rng.uniform(-5, -3)
                ended = attempt(
                    partial(rig.die_at_write, rng.randrange(steps), delay_s, only_caches)
                )
            else:
                ended = attempt(partial(rig.die_in, rng.uniform(1e-5, span_s)))
            if ended.status != -signal.SIGALRM:
                span_s *= 1 if aimed else 0.8
                wrong += [ended.err] * bool(ended.status)
                continue
            span_s *= 1 if aimed else 1.03  # so that a few moments fall past its end
            left = rig.listing()
            if (layout := frozenset(left)) not in layouts:
                layouts.add(layout)
                shutil.copytree(".", kept / str(len(layouts)))
            outcome = case.outcome()
            if only_caches:
                outcome = "old" if left == files else "part"
            when = "after" if outcome == "new" else "before" if left == files else "during"
            landed[when] += 1
            wrong += [outcome] * (outcome not in ("old", "new", "part"))
        return landed, wrong

    rig.lay_out(case.start)
    landed, wrong = rig.attempts(case.command, trials, from_start=case.command.threaded)
    layouts = sorted(kept.glob("[0-9]*"))
    for layout in rng.sample(layouts, min(len(layouts), 2 if case.command.slow else MOST_RERUNS)):
        rig.lay_out(layout)
        wrong += case.rerun()
    return Counter(landed), wrong


@contextmanager
def small_disk(folder: Path) -> Iterator[bool]:
    """Mount a small disk on a folder, and yield whether that was allowed."""
    folder.mkdir()
    words = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    mounted = not subprocess.run(words, capture_output=True, check=False).returncode
    (folder / "work").mkdir()
    os.chdir(folder / "work")
    try:
        yield mounted
    finally:
        os.chdir(folder.parent)
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def leave_free(kilobytes: int, mounted: bool) -> None:
    """Fill the disk under the working folder, or else limit the size of this process's files."""
    if not mounted:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1024 * max(kilobytes, 1),) * 2)
    elif (size := shutil.disk_usage(".").free - 1024 * kilobytes) > 0:
        with Path("..", "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, size)


def full_disk(case: Case, levels_kb: tuple[int, ...], mounted: bool) -> damage.Found:
    """Run a command with little room, and return how it ended and what went wrong."""
    cause = "disk is full|No space left" if mounted else "disk is full|too large|I/O error"

    def trials(attempt: rig.Attempt) -> tuple[dict[str, int], list[str]]:
        shutil.rmtree(start := case.scratch / "at the write", ignore_errors=True)
        shutil.copytree(".", start)
        ends, wrong = Counter[str](), []
        for free_kb in levels_kb:
            rig.lay_out(start)
            ended = attempt(lambda free_kb=free_kb: leave_free(free_kb, mounted))
            Path("..", "ballast").unlink(missing_ok=True)
            outcome = case.outcome()
            ends["refused" if ended.status else "done"] += 1
            # A command that has stored its change must not seem to have stored nothing.
            stored = rig.contents().get("farm") != case.old.get("farm")
            stored &= "The plan was issued" not in ended.err
            if ended.status == 0:
                right = outcome == "new"
            else:
                right = ended.explains(cause) and outcome in ("old", "part")
                right &= case.old != case.new and (case.command.stepwise or not stored)
            if not right or rig.litter():
                wrong.append(f"{free_kb} kB free: {outcome}, {rig.litter()}, {ended.err[-600:]}")
        return ends, wrong

    rig.lay_out(case.start)
    ends, wrong = rig.attempts(case.command, trials, from_start=not case.command.slow)
    return Counter(ends), wrong


def cut_network(case: Case, network: Network, count: int) -> damage.Found:
    """Cut the line part way through an update, which must say so, and finish the next time."""

    from swardcast.satellite import catalogue, fetch
    from swardcast.weather.providers import client

    def impatient() -> int:
        client.PATIENCE_SECONDS = catalogue.TIMEOUT_S = 1
        fetch.GDAL_OPTIONS |= {"GDAL_HTTP_LOW_SPEED_TIME": 1, "GDAL_HTTP_TIMEOUT": 2}
        return rig.call(case.command)

    rig.lay_out(case.start)
    network.mend()
    rig.forked(impatient)
    carried, ends, wrong = network.mend(), Counter[str](), []
    for how in CUTS:
        for share in range(count):
            rig.lay_out(case.start)
            network.cut(how, carried * share // count)
            ended = rig.forked(impatient)
            network.mend()
            ends[how] += 1
            told = re.search("127.0.0.1|NASA POWER failed", ended.err)
            if ended.status or not told or "Traceback" in ended.err:
                wrong.append(f"the line {how}: {ended.err[-600:]}")
            if (outcome := case.outcome()) not in ("old", "part"):
                wrong.append(f"the line {how}: {outcome}")
            wrong += case.rerun()
    return ends, wrong


def trials_of(
    command: rig.Command, scratch: Path, network: Network, mounted: bool, quick: bool
) -> Trials:
    """Return the trials that a command is put through, by their fault."""
    case = cache(partial(Case, command, scratch))
    trials = {
        "kills": lambda: kills(case(), 10 if quick else KILLS),
        "full disk": lambda: full_disk(case(), (0, 48, 4000) if quick else FREE_KB, mounted),
    }
    if command.name.startswith("update"):
        trials["network"] = lambda: cut_network(case(), network, 2 if quick else 6)
    on_the_farm = callable(command.run) or "farm" in command.run.split()
    if on_the_farm and not re.search(NEEDING_NO_RECORDS, command.name):
        trials["damage"] = lambda: damage.to_the_farm(command, case().start, quick)
    return {f"{fault}: {command.name}": trial for fault, trial in trials.items()}


def untried(tried: list[rig.Command]) -> list[str]:
    """Return the commands and routes that may write, and have no trial."""
    lines = [f"{each.run} " for each in tried] + [f"{name} " for name in commands.READERS]
    lines.append("serve ")  # which writes by its routes and the daily backup
    left = {
        words
        for words in _commands(rig.PARSER, "")
        if not any(line.startswith(words) for line in lines)
    }
    if not extras.installed("neural"):
        left = {words for words in left if not words.startswith("response")}
    return sorted(left | web.routes() - {name for each in tried for name in each.name.split(", ")})


def main() -> None:
    quick, targets, totals = options(__doc__).quick, Targets(), defaultdict(Counter)
    began, only = time.monotonic(), os.environ.get("FAULTS_ONLY", "")

    def check(label: str, wrong: list[str]) -> None:
        targets.check(label, len(wrong), at_most=0)
        for text in list(dict.fromkeys(wrong))[:3]:
            print(f"          {text.strip()[-900:]}", flush=True)

    def run(trials: Trials) -> None:
        # A process of its own loads only what this command needs, and so is quick to fork.
        try:
            found = rig.apart(lambda: [trial() for trial in trials.values()])
        except RuntimeError as error:
            found = [({}, [str(error)])] * len(trials)
        for name, (tally, wrong) in zip(trials, found, strict=True):
            totals[fault := name.partition(":")[0]].update(tally)
            if fault == "kills" and not quick and tally.get("during", 0) < KILLS * LEAST_DURING:
                wrong.append("too few kills landed during the write")
            told = ", ".join(f"{number} {what}" for what, number in sorted(tally.items()))
            check(f"{name} ({told}), faults", wrong)

    with tempfile.TemporaryDirectory() as folder:
        scratch, tempfile.tempdir = Path(folder), folder  # for what the killed commands leave
        rig.apart(partial(commands.make_files, given := scratch / "given"))
        commands.start_folder(scratch / "start")
        network = Network(scratch / "archive")
        with small_disk(scratch / "disk") as mounted:
            print("A full disk is " + ("a tmpfs." if mounted else "a limit on the size of files."))
            tried = commands.farm_commands(given, network.settings)
            tried += web.commands(given, network.settings) + commands.output_commands(given)
            check("commands and routes that have no trial", rig.apart(partial(untried, tried)))
            groups = [trials_of(command, scratch, network, mounted, quick) for command in tried]
            groups += [{name: trial} for name, trial in damage.trials(scratch, quick).items()]
            groups = [{n: each[n] for n in each if re.search(only, n)} for each in groups]
            for number, trials in enumerate(groups := list(filter(None, groups)), 1):
                run(trials)
                print(f"[{number} of {len(groups)}, {time.monotonic() - began:.0f} s]", flush=True)
    for fault, tally in totals.items():
        print(f"{fault}: {tally.total()} in all, {dict(sorted(tally.items()))}")
    minutes, cpu_minutes = (time.monotonic() - began) / 60, sum(os.times()[:4]) / 60
    print(f"It took {minutes:.1f} minutes, and {cpu_minutes:.1f} of processor time.")
    targets.finish()


if __name__ == "__main__":
    main()
