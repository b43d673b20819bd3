"""A sample of each fault. benchmarks/faults.py puts every command through many of them."""

import errno
import importlib.util
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from released_farms import FULL, LAST_DAY, RELEASED, unpacked

from swardcast import InputError
from swardcast.api import estimates
from swardcast.cli.main import main
from swardcast.farm.cache import Cache
from swardcast.farm.records import Irrigation
from swardcast.learn.model_file import read_model

WRITER = """
import sys, datetime, pathlib
from swardcast.farm import records, store
farm, day = store.Store(pathlib.Path(sys.argv[1])), datetime.date(2025, 1, 1)
for mm in range(10**6):
    with farm.change("water") as change:
        change.put([records.Irrigation(day, str(key), mm) for key in range(200)])
    print(flush=True)
"""


@pytest.fixture
def farm(tmp_path):
    return unpacked(FULL, tmp_path / "farm")


@pytest.fixture
def refusal(monkeypatch, capsys):
    """Run a command in this process, and return the message with which it refuses."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["swardcast", *map(str, words)])
        monkeypatch.setattr("gc.set_threshold", lambda _: None)
        with pytest.raises(SystemExit, match="2"):
            main()
        return capsys.readouterr().err

    return run


def water(farm):
    with farm.folder.store.change("water") as change:
        change.put([Irrigation(date(2025, 1, 1), str(key), 5) for key in range(1000)])


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def test_a_killed_writer_leaves_whole_changes(farm):
    store, rng = farm.folder.store, random.Random(0)
    for _ in range(5):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, store.path], stdout=subprocess.PIPE
        ) as writer:
            writer.stdout.readline()
            time.sleep(rng.uniform(0, 0.02))
            writer.kill()
        store.check()
        live = "FROM irrigation WHERE date = '2025-01-01' AND removed_by IS NULL"
        assert query(store.path, f"SELECT count(*), count(DISTINCT mm) {live}") == [(200, 1)]


def test_a_full_store_is_named_and_unchanged(farm, monkeypatch):
    before, connect = farm.folder.version(), sqlite3.connect

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(sqlite3, "connect", cramped)
    with pytest.raises(InputError, match=r"no room for .*farm.sqlite: the disk is full"):
        water(farm)
    assert farm.folder.version() == before


@pytest.mark.parametrize("release", RELEASED, ids=lambda release: release.name)
def test_a_farm_is_read_where_there_is_no_room_to_share_its_store(release, tmp_path, monkeypatch):
    farm = unpacked(release, tmp_path / "farm")
    before = farm.folder.store.path.read_bytes()

    class Full(sqlite3.Connection):
        alone = False

        def execute(self, sql, *values):
            self.alone |= "EXCLUSIVE" in sql
            if not self.alone:
                error = sqlite3.OperationalError("disk I/O error")
                error.sqlite_errorname = "SQLITE_IOERR_SHMSIZE"
                raise error
            return super().execute(sql, *values)

    def connect(path, *arguments, real=sqlite3.connect, **options):
        kind = sqlite3.Connection if path == ":memory:" else Full
        return real(path, *arguments, factory=kind, **options)

    monkeypatch.setattr(sqlite3, "connect", connect)
    assert "fertiliser" in farm.last_change().label
    with pytest.raises(InputError, match="the disk is full"):
        farm.undo()
    assert farm.folder.store.path.read_bytes() == before


def test_an_output_with_no_room_is_named(farm, tmp_path, monkeypatch, refusal):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    told = refusal("backup", farm.path, "-o", tmp_path / "b.zip")
    assert f"There is no room for {tmp_path / 'b.zip'}: the disk is full" in told
    assert list(tmp_path.iterdir()) == [farm.path]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("PRAGMA user_version = 99", "has format 99"),
        ("UPDATE readings SET date = '2025-09-1x'", "is damaged (its readings are garbled"),
        ("UPDATE readings SET note = CAST(x'ff0a1b' AS TEXT)", "column 'note'). Nothing was"),
        ("ALTER TABLE readings RENAME TO reedings", "is damaged (no such table"),
    ],
)
def test_a_later_or_garbled_store_is_named_and_left(farm, refusal, sql, message):
    query(path := farm.folder.store.path, sql)
    before = path.read_bytes()
    for name in ("status", "export"):
        assert message in refusal(name, farm.path, "--on", LAST_DAY)
    assert path.read_bytes() == before


def test_damage_that_only_hides_rows_is_named(farm, refusal):
    path = farm.folder.store.path
    ((page,),) = query(path, "SELECT rootpage FROM sqlite_schema WHERE name = 'readings'")
    content = bytearray(path.read_bytes())
    content[(page - 1) * query(path, "PRAGMA page_size")[0][0] + 4] -= 1  # its count of rows
    path.write_bytes(content)
    assert query(path, "SELECT * FROM readings")
    for name in ("status", "export"):
        assert "farm.sqlite is damaged" in refusal(name, farm.path, "--on", LAST_DAY)


def test_a_garbled_list_of_changes_is_not_backed_up(farm, tmp_path, refusal):
    query(farm.folder.store.path, "UPDATE changes SET label = CAST(x'ff' AS TEXT) WHERE id = 2")
    assert "farm.sqlite is damaged" in refusal("backup", farm.path, "-o", tmp_path / "b.zip")


def test_damaged_caches_change_no_answer(farm):
    whole = farm.status(LAST_DAY)
    for path in farm.folder.cache.rglob("*.*"):
        content = path.read_bytes()
        path.write_bytes(content.replace(b"2", b"3") if path.suffix == ".json" else content[:-99])
    estimates._last_view.clear()
    assert farm.status(LAST_DAY) == whole


def test_a_cache_gives_back_only_what_was_written(tmp_path):
    cache = Cache(tmp_path, keep=1)
    cache.write("answer", lambda file: file.write(b"2450"))
    assert cache.read("answer") == b"2450"
    saved = (tmp_path / "answer").read_bytes()
    for content in b"", bytes(4), saved[:-1], saved.replace(b"2450", b"2950"):
        (tmp_path / "answer").write_bytes(content)
        with pytest.raises(OSError, match="is damaged"):
            cache.read("answer")


def test_damaged_machine_code_is_compiled_again(tmp_path):
    source = tmp_path / "kernel.py"
    lines = "from swardcast.compiling import cached_njit", "@cached_njit('f8(f8)')"
    source.write_text("\n".join([*lines, "def double(x): return 2 * x"]), encoding="utf-8")

    def loaded_from_cache():
        spec = importlib.util.spec_from_file_location("fault_kernel", source)
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        assert module.double(3) == 6
        return Path(module.double.stats.cache_path), bool(module.double.stats.cache_hits)

    folder, _ = loaded_from_cache()
    for kind in ("nbi", "nbc"):
        assert loaded_from_cache()[1]
        for path in folder.glob(f"kernel*.{kind}"):
            path.write_bytes(path.read_bytes()[:-60])
        assert not loaded_from_cache()[1]


def test_a_model_with_any_byte_wrong_is_refused_or_the_same(tmp_path):
    whole, path, rng = FULL / "models" / "mass.npz", tmp_path / "mass.npz", random.Random(0)
    (card, arrays), refusals = read_model(whole), set()
    for _ in range(100):
        content = bytearray(whole.read_bytes())
        content[rng.choice([rng.randrange(len(content)), -rng.randrange(1, 900)])] ^= 0x55
        path.write_bytes(content)
        try:
            found = read_model(path)
        except InputError as error:
            refusals.add(str(error)[:40])
        else:
            np.testing.assert_equal(found, (card, arrays))
    assert "mass.npz is not a swardcast model, or it" in refusals
