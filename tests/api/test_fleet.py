import logging
import os
import shutil
import socket
import threading
import time
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from clusters import local_cluster
from imagery_archive import Archive, make_farm, numbers, set_imagery, write_raster
from small_farms import new_farm, steady_covers
from weather_services import met_norway, nasa_power, serving, stored, today

from swardcast import Farm, InputError, update_farms, workers
from swardcast.api import fleet, update, view
from swardcast.api.imagery import add_imagery, update_imagery
from swardcast.farm.folder import FarmFolder
from swardcast.farm.records import Image, WeatherDay, WeatherForecast
from swardcast.satellite import fetch
from swardcast.traffic import Limit
from swardcast.weather.providers import client

NAMES = ["farm1", "farm2", "farm3", "farm10", "farm11", "farm12"]
HOUR = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
# Each worker runs this: one dies in mid-transaction, and any that opens the poisoned farm does.
DEATHS = """
import pathlib, psutil
from swardcast.api import fleet
from swardcast.api.update import updated_parts as parts
from swardcast.farm import store
commit = store._commit

def poisoned(folder, *rest):
    return psutil.Process().kill() if folder.path.name == "poison" else parts(folder, *rest)

def fatal(connection, *rest):
    fuse = pathlib.Path(connection.execute("PRAGMA database_list").fetchone()[2]).with_name("fuse")
    if fuse.exists() and connection.execute("SELECT 1 FROM forecasts").fetchone():
        fuse.unlink()
        psutil.Process().kill()
    commit(connection, *rest)

def dask_setup(server):
    if type(server).__name__ == "Worker":
        fleet.updated_parts, store._commit = poisoned, fatal
"""


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0)
    with serving() as server:
        server.answers["nasa_power"] = lambda q: nasa_power(q, rain=-40 - float(q["latitude"]))
        server.answers["met_norway"] = lambda q: met_norway(q, start=HOUR)
        yield server


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    farm = new_farm(tmp_path_factory.mktemp("walked") / "farm")
    for week in range(2):
        walk = {"paddock": range(1, 13), "cover": steady_covers(7 * week).round()}
        farm.add("walks", pd.DataFrame(walk | {"date": today() - timedelta(9 - 7 * week)}))
    return farm.path


@pytest.fixture
def farms(services, walked, tmp_path):
    """Return a folder of farms that each get different rain."""

    def make(name="farms", names=NAMES, **weather):
        for number, each in enumerate(names):
            shutil.copytree(walked, tmp_path / name / each)
            services.farm(tmp_path / name / each, location=(-40 - number, 172), **weather)
        return tmp_path / name

    return make


@pytest.fixture
def imaged(tmp_path):
    """An archive of two passes, and a folder of farms that fetch them."""
    archive = Archive(tmp_path)
    days = ["2023-05-01", "2023-05-06"]
    items = [archive.item(day, f"{day}T10:50:00", numbers(), under="signed") for day in days]
    archive.pages = [(200, {"type": "FeatureCollection", "features": items})] * 99
    settings = archive.farm_settings([], token_url=f"{archive.url}/token", collections=["l2a"])
    set_imagery(make_farm(tmp_path / "mapped").path, **settings)
    for name in NAMES:
        shutil.copytree(tmp_path / "mapped", tmp_path / "farms" / name)
    yield archive, tmp_path / "farms"
    archive.close()


def may_images(folder, **options):
    return update_farms(folder, start="2023-05-01", end="2023-05-31", only="imagery", **options)


def state(folder):
    """Return all that an update leaves in each farm, after checking that its store is sound."""
    farms = [Farm(folder / name) for name in NAMES]
    for farm in farms:
        farm.folder.store.check()
    kinds = WeatherDay, WeatherForecast
    return [([stored(farm.folder, kind) for kind in kinds], farm.status()) for farm in farms]


def test_threads_agree_with_one_and_leave_status_ready(farms, monkeypatch):
    one, many = farms("one"), farms("many")
    alone, together = update_farms(one, threads=1), update_farms(many, threads=6)
    assert [each.farm for each in together] == [many / name for name in NAMES]
    assert [each.outcomes for each in alone] == [each.outcomes for each in together]
    monkeypatch.setattr(view, "run", lambda *_: pytest.fail("The twin had to be run."))
    assert state(one) == state(many)
    assert len({status.model_dump_json(exclude="farm") for _, status in state(many)}) > 1


def test_an_update_in_the_evening_prepares_the_next_morning(farms, monkeypatch):
    farm = Farm(farms(names=["hill"]) / "hill")
    monkeypatch.setattr(update, "EVENING_HOUR", 0)
    farm.update()
    monkeypatch.setattr(view, "run", lambda *_: pytest.fail("The twin had to be run."))
    assert farm.status(today() + timedelta(1)).date == today() + timedelta(1)


def test_a_farm_named_twice_is_found_once_and_strays_are_left_out(farms):
    folder = farms()
    for stray in "letters", ".swardcast-draft":
        (folder / stray).mkdir()
    (folder / ".swardcast-draft" / "farm.toml").touch()
    (folder / "notes.txt").touch()
    named = [folder / "letters" / ".." / "farm3", folder, os.path.relpath(folder / "farm1")]
    assert [path.name for path in fleet.find_farms(named)] == ["farm3", *NAMES[:2], *NAMES[3:]]
    assert "is not a farm" in update_farms(folder / "letters")[0].error


def test_each_failure_is_named_and_stops_no_other_farm(farms, monkeypatch):
    folder, refit = farms(), update._refit
    (folder / "farm1" / "farm.toml").write_text("region = ", "utf-8")
    (folder / "farm2" / "farm.sqlite").write_bytes(b"torn" * 999)
    (folder / "farm3" / "farm.toml").unlink()
    monkeypatch.setattr(update, "_refit", lambda f: 1 / (f.path.name != "farm10") and refit(f))
    results = update_farms(folder)
    causes = "farm.toml", "is damaged", "has no farm.toml", "ZeroDivisionError: division by zero"
    for result, cause in zip(results, causes, strict=False):
        assert cause in result.error
    assert [result.error for result in results[4:]] == [None, None]
    assert [result.outcomes[0].added > 360 for result in results[3:]] == [True] * 3


def test_farms_share_a_services_limit_and_its_connections(farms, services, monkeypatch):
    monkeypatch.setitem(client.LIMITS, "127.0.0.1", ("mock", [Limit(5, 3600)]))
    crowd, left = threading.Barrier(5), []

    def answer(query):
        with pytest.raises(threading.BrokenBarrierError):
            crowd.wait(1)  # which five requests at once would pass
        left.append(query)
        return nasa_power(query)

    services.answers["nasa_power"] = answer
    results = update_farms(farms(forecast="none"), end=today() - timedelta(9), threads=6)
    assert len(left) == len(services.asked["nasa_power"]) == 5
    assert [text for result in results for text in result.failures] == [
        "NASA POWER failed: it was not asked, since this run has used its 5 calls in 1 h."
    ]


def test_no_thread_logs_a_key(farms, caplog):
    caplog.set_level(logging.DEBUG)
    results = update_farms(farms(open_meteo_key="s3cret"), end=today() - timedelta(9), threads=6)
    assert all(result.outcomes[0].added for result in results)
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize("cause", ["the connection was cut", "it did not answer in time"])
def test_a_network_cut_keeps_what_came_and_is_not_waited_out(farms, services, monkeypatch, cause):
    undisturbed, folder, mended = farms("undisturbed"), farms(), threading.Event()
    update_farms(undisturbed)
    services.asked.clear()
    answer = services.answers["met_norway"]
    with monkeypatch.context() as patch:
        patch.setattr(client, "ATTEMPTS", 1)
        if "cut" in cause:
            half_a_reply = 200, {"Transfer-Encoding": "chunked"}, 'fff\r\n{"properties": {'
            services.queued["met_norway"] = [half_a_reply] * 3
        else:
            patch.setattr(client, "PATIENCE_SECONDS", 1)
            services.handle_error = lambda *_: None
            services.answers["met_norway"] = lambda query: mended.wait(30) and answer(query)
        results = update_farms(folder, threads=1)
    mended.set()
    assert [result.failures for result in results] == 3 * [[f"MET Norway failed: {cause}."]] + 3 * [
        [f"MET Norway failed: it was not asked, since for other farms {cause}."]
    ]
    assert len(services.asked["met_norway"]) == 3
    assert [(len(days) > 300, ahead) for (days, ahead), _ in state(folder)] == [(True, [])] * 6
    update_farms(folder)
    assert state(folder) == state(undisturbed)


def test_threads_read_the_same_images_with_one_token(imaged):
    archive, folder = imaged
    assert [each.outcomes[0].added for each in may_images(folder, threads=6)] == [2] * 6
    assert len(archive.token_headers) == 1
    may_images(folder.with_name("mapped"))
    expected = stored(FarmFolder(folder.with_name("mapped")), Image)
    assert [stored(FarmFolder(folder / name), Image) for name in NAMES] == [expected] * 6


@pytest.mark.parametrize("stall", [False, True])
def test_imagery_that_is_cut_off_stores_no_part_of_a_pass(imaged, monkeypatch, stall):
    (archive, folder), mended = imaged, threading.Event()
    monkeypatch.setitem(fetch.GDAL_OPTIONS, "GDAL_HTTP_MAX_RETRY", 0)
    monkeypatch.setitem(fetch.GDAL_OPTIONS, "GDAL_HTTP_LOW_SPEED_TIME", 1 if stall else 30)

    def cut(path, first_byte):
        if "B08" in path and not mended.is_set():
            mended.wait(30 * stall)
            raise ConnectionError

    archive.fail = cut
    failures = [text for each in may_images(folder) for text in each.failures]
    mended.set()
    assert len(failures) == 6
    assert f"no readable answer from {archive.url.removeprefix('http://')}" in "".join(failures)
    assert "had failed for other farms" in "".join(failures)
    assert not any(stored(FarmFolder(folder / name), Image) for name in NAMES)
    assert [each.outcomes[0].added for each in may_images(folder)] == [2] * 6


def test_a_catalogue_that_is_down_is_given_up(imaged):
    archive, folder = imaged
    archive.pages.clear()
    results = may_images(folder, threads=3)
    assert f"The catalogue at {archive.url} did not answer." in [r.failures[0] for r in results]
    assert "was not asked" in results[-1].failures[0]


def test_files_that_undo_left_go_after_a_day_and_no_others(tmp_path):
    farm = make_farm(tmp_path / "farm")
    for day in "2023-05-01", "2023-05-06", "2023-05-11":
        add_imagery(farm, write_raster(tmp_path / "scene.tif", numbers(scl=9)), on=day, offset=0)
    kept, old, young = sorted(farm.imagery.iterdir())
    farm.store.undo()
    farm.store.undo()
    own, scratch = shutil.copy(old, farm.imagery / "mine.tif"), farm.path / ".imagery-k1ll3d_x"
    scratch.mkdir()
    for path in kept, old, own, scratch:
        os.utime(path, (time.time() - 90_000,) * 2)
    update_imagery(farm)
    assert sorted(farm.imagery.iterdir()) == [kept, young, own]
    assert not scratch.exists()


def test_killed_workers_lose_nothing_and_a_farm_that_kills_them_is_named(farms, tmp_path):
    pytest.importorskip("distributed")
    from dask import config

    undisturbed, folder = farms("undisturbed"), farms(names=[*NAMES, "poison"])
    update_farms(undisturbed, threads=1)
    (folder / "farm2" / "fuse").touch()
    (tmp_path / "deaths.py").write_text(DEATHS, "utf-8")
    # So Dask gives up on a task at the first death, and blames the innocent too.
    hasty = config.set({"distributed.scheduler.allowed-failures": 0})
    with hasty, local_cluster(2, preload=[str(tmp_path / "deaths.py")]) as cluster:
        results = update_farms(os.path.relpath(folder), scheduler=cluster.scheduler_address)
    assert [result.error for result in results] == [None] * 6 + [fleet.KILLED]
    assert not (folder / "farm2" / "fuse").exists()
    assert state(folder) == state(undisturbed)


def test_a_worker_on_another_computer_is_refused_and_a_lost_cluster_is_each_farms_error(
    farms, services, monkeypatch
):
    folder = farms(names=[f"farm{number}" for number in range(5)])
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 2)
    with local_cluster(1) as cluster:
        address, past = cluster.scheduler_address, today() - timedelta(9)
        with monkeypatch.context() as patch:
            patch.setattr(socket, "gethostname", lambda: "office")
            with pytest.raises(InputError, match="Start every worker on office"):
                update_farms(folder, scheduler=address)
        assert not services.asked
        found = fleet.find_farms(folder)
        running = fleet.updates(found, None, past, None, threads=None, scheduler=address)
        assert next(running).error is None
        cluster.sync(cluster.workers[0].close)
        assert "has no workers" in list(running)[-1].error
