import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from swardcast import Farm, InputError
from swardcast.api import demo_files
from swardcast.api.demo import SENSORS, demo
from swardcast.farm.folder import is_vacant
from swardcast.report import wording


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "my farm"
    return folder, demo(folder)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_is_a_current_farm_that_is_called_simulated(built):
    folder, page = built
    status = Farm(folder).status()
    assert "<h1>Demo farm (simulated)</h1>" in page.read_text(encoding="utf-8")
    assert len(status.paddock_rows) == 40
    assert (status.date - status.walk_only.date).days <= 3
    assert status.feed is not None


def test_the_report_says_what_measured_the_farm_and_credits_no_satellite(built):
    text = built[1].read_text(encoding="utf-8")
    for words in ("Walks, to", "satellite images of 40", "photos of 4", "LiDAR flights of 4"):
        assert words in text
    assert "Copernicus" not in text


def test_the_flights_and_the_nitrogen_follow_the_hidden_truth(built, tmp_path):
    farm = Farm(built[0])
    status, tables = farm.status(), farm.export(tmp_path)
    simulated = demo_files.simulated_farm(status.date)
    flights = tables["lidar"]
    true = [
        simulated.truth.cover.at[pd.Timestamp(day), name]
        for day, name in zip(flights["date"], flights["paddock"], strict=True)
    ]
    error_mm = flights["height_mm"] - (pd.Series(true) - 600) / 20
    # The demo ends today, so the season decides how short a sward is and whether soil is seen.
    on_soil = flights["ground"] == "estimated"
    assert on_soil.sum() >= 4
    assert error_mm[on_soil].between(-20, 2).all()
    assert error_mm[on_soil].median() > -12.5
    assert error_mm[~on_soil].between(30, 40).all()
    dressings = tables["fertiliser"]
    assert set(dressings["product"]) == {"urea", "effluent"}
    usable = dressings["kg_n_ha"] * dressings["available_share"].fillna(1)
    assert usable.between(29, 31).all()


def test_score_says_what_each_source_adds(built, command):
    score = Farm(built[0]).score()
    added = {each.sensor: each for each in score.sensors}
    assert list(added) == ["images", "photos", "lidar"]
    assert added["images"].with_it.rmse < added["images"].without_it.rmse
    assert added["photos"].error > 2 * added["images"].error
    shown = command("score", built[0]).stdout
    assert all(name in shown for name in ("Satellite images ", "Photos ", "LiDAR flights "))


def rebuilt(built, path, kinds, until="9999"):
    """Return a farm with some of the demo's files, added in that order, up to a day."""
    source = built[0] / "files"
    farm = Farm.create(path, source / "paddocks.geojson", "nz")
    shutil.copy(built[0] / "farm.toml", path)
    for kind in kinds:
        if kind not in SENSORS:
            if (source / f"{kind}.csv").exists():
                farm.add(kind, source / f"{kind}.csv")
            continue
        names = sorted((source / kind).iterdir(), reverse=True)
        # A photo's name has no date, but a day's eight are numbered together.
        dated = [file for file in names if file.stem[-10:] <= until]
        names = names[8 * (until != "9999") :] if kind == "photos" else dated
        farm.add(kind, names, **SENSORS[kind][1])
    return farm


def test_neither_the_order_of_imports_nor_the_cache_nor_later_files_change_a_day(built, tmp_path):
    whole = Farm(shutil.copytree(built[0], tmp_path / "whole"))
    on = whole.status().date - timedelta(6)
    sheets = ["weather", "fertiliser", "cuts", "grazings", "walks", "mobs"]
    early = rebuilt(built, tmp_path / "early", ["lidar", "imagery", "photos", *sheets], str(on))
    assert len(early.photos()) < len(whole.photos())
    assert len(early.images()) < len(whole.images())
    status = whole.status(on)
    assert [each.sensor for each in status.sensors] == ["images", "photos", "lidar"]
    assert early.status(on) == status

    cached = whole.status()
    shutil.rmtree(whole.folder.cache)
    assert Farm(whole.path.rename(tmp_path / "uncached")).status() == cached


@pytest.mark.parametrize(("kind", "name"), [("photos", "photos"), ("lidar", "LiDAR flights")])
def test_a_sensor_without_a_walk_gives_wide_ranges_and_no_verdict(built, tmp_path, kind, name):
    farm = rebuilt(built, tmp_path / "farm", ["mobs", kind])
    status = farm.status()
    farm.undo()
    unseen = farm.status()
    verdict = wording.verdict(status)
    assert verdict.headline == "No walk yet"
    assert f"{name} rank the paddocks" in verdict.reason
    assert wording.measured_by(status).startswith(f"No walk; {name} of 4 paddocks")
    width = status.average_high - status.average_low
    # About 0.92 of it, give or take 0.07 with the day's draws.
    assert width > 0.7 * (unseen.average_high - unseen.average_low)
    assert (status.paddocks["high"] - status.paddocks["low"]).min() > 600


def test_the_command_runs_again_and_echoes_what_it_types(built, command, tmp_path):
    folder = shutil.copytree(built[0], tmp_path / "again")
    result = command("demo", folder)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("This farm is simulated")
    assert ".part" not in result.stdout + result.stderr
    typed = [line.split()[2] for line in result.stdout.splitlines() if line.startswith("$ ")]
    shown = ["status", "forecast", "score", "nitrogen", "plan", "report"]
    assert list(dict.fromkeys(typed)) == ["init", "add", *shown]
    assert Farm(folder).status() == Farm(built[0]).status()


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda folder: Farm(folder).rename("1", "House"), "see farm.sqlite"),
        (lambda folder: (folder / "files" / "mine.csv").touch(), "see files/mine.csv"),
        (lambda folder: (folder / "farm.toml").write_bytes(b'region = "ie"'), "see farm.toml"),
        (lambda folder: (folder / "demo.json").write_bytes(b"{}"), "is not a demo"),
        (lambda folder: (folder / "demo.json").unlink(), "is not a demo"),
    ],
)
def test_a_folder_that_someone_has_used_is_left_alone(built, tmp_path, use, message):
    folder = shutil.copytree(built[0], tmp_path / "used", ignore=shutil.ignore_patterns("cache"))
    use(folder)
    before = files(folder)
    with pytest.raises(InputError, match=message):
        demo(folder)
    assert files(folder) == before


class KilledError(Exception):
    pass


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """Copies of a short demo's folder, as a kill just before each renaming would leave it."""
    place, copies = tmp_path_factory.mktemp("killed"), []
    rename = Path.replace

    def copy_first(source, target):
        if "cache" not in source.parts:
            with closing(sqlite3.connect(store if store.exists() else ":memory:")) as reader:
                reader.execute("PRAGMA user_version")  # a reader keeps two files beside the store
                copies.append(shutil.copytree(place / "demo", place / str(len(copies))))
        return rename(source, target)

    store = place / "demo" / "farm.sqlite"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo_files, "DAYS", 30)
        patch.setattr("swardcast.api.demo.SENSORS", {})
        patch.setattr(Path, "replace", copy_first)
        demo(place / "demo")
    return copies


def begin(folder):
    """Run a demo as far as its first step."""

    def stop(step):
        raise KilledError(str(step))

    with pytest.raises(KilledError, match="swardcast init") as stopped:
        demo(folder, run=stop)
    return str(stopped.value)


def test_a_demo_that_was_killed_at_any_write_can_be_run_again(killed, tmp_path, monkeypatch):
    monkeypatch.setattr(demo_files, "DAYS", 30)
    monkeypatch.setattr(demo_files, "simulated_farm", cache(demo_files.simulated_farm))
    assert not (killed[0] / "demo.json").exists()
    assert (killed[-1] / "farm.sqlite-shm").exists()
    assert list(killed[-1].glob("reports/*.html"))
    for left in killed:
        folder = shutil.copytree(left, tmp_path / left.name)
        assert ".part" not in begin(folder)
        assert is_vacant(folder)


@pytest.mark.parametrize(
    ("moment", "use"),
    [
        (0, lambda folder: Farm.create(folder, pd.DataFrame({"paddock": [1], "area_ha": 2}), "nz")),
        (0, lambda folder: (folder / "mine.csv").touch()),
        (-1, lambda folder: Farm(folder).rename("1", "House")),
        (-1, lambda folder: (folder / "reports" / "mine.html").touch()),
        (-1, lambda folder: (folder / "farm.sqlite-wal").write_bytes(b"a change not yet copied")),
    ],
)
def test_a_killed_demo_that_someone_has_used_is_left_alone(killed, tmp_path, moment, use):
    use(folder := shutil.copytree(killed[moment], tmp_path / "used"))
    before = files(folder)
    with pytest.raises(InputError, match="Give the demo a new folder"):
        demo(folder)
    assert files(folder) == before


def test_a_file_that_comes_while_the_demo_is_built_is_not_overwritten(tmp_path, monkeypatch):
    mine = tmp_path / "farm.toml"
    monkeypatch.setattr("swardcast.api.demo._build", lambda *_: mine.write_bytes(b"mine"))
    with pytest.raises(InputError, match="meanwhile"):
        demo(tmp_path)
    assert files(tmp_path) == {mine: b"mine"}
