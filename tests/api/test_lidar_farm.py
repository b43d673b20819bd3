import json
import os

import numpy as np
import pyproj
import pytest
from small_clouds import FLOWN, GPS_TIME, NZTM, SOUTH, WEST, field, write_cloud
from small_farms import new_farm, paddock, walk

from swardcast import Farm
from swardcast.api.heights import forecast
from swardcast.errors import InputError
from swardcast.farm.records import Flight
from swardcast.heights.files.source import UNSEEN
from swardcast.heights.lidar.observations import sights
from swardcast.heights.maps import read_maps


def hedged(x, y):
    """Paddocks 1 and 2 lie side by side, with rank grass along their fence."""
    return np.where(abs(x - 25) < 2, 600, np.where(x < 25, 60, 130))


@pytest.fixture
def farm(tmp_path):
    to_degrees, features = pyproj.Transformer.from_crs(NZTM, 4326, always_xy=True).transform, []
    for name, (west, east) in enumerate([(0, 25), (25, 50), (50, 110), (300, 360)], start=1):
        corners = (west, 0), (east, 0), (east, 40), (west, 40), (west, 0)
        ring = [to_degrees(WEST + x, SOUTH + y) for x, y in corners]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        features.append(
            {"type": "Feature", "properties": {"name": str(name)}, "geometry": geometry}
        )
    path = tmp_path / "map.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8")
    return Farm.create(tmp_path / "farm", paddocks=path, region="nz")


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    points = field(hedged, side=(62, 40), density=130)
    return write_cloud(tmp_path_factory.mktemp("cloud") / "flight.las", points)


def flights(farm):
    with farm.folder.store.snapshot() as stored:
        return sorted(stored.read(Flight), key=lambda row: row.height_mm)


def test_well_covered_paddocks_are_stored_once_and_can_be_taken_back(farm, cloud):
    preview = farm.add("lidar", cloud, preview=True)
    assert (preview.added, flights(farm), farm.folder.heights.exists()) == (2, [], False)
    outcome = farm.add("lidar", cloud)
    assert "left out: 3 (" in outcome.notes[-1]
    assert [row.height_mm for row in flights(farm)] == pytest.approx([60, 130], abs=5)
    assert read_maps(farm.folder.heights).dates.tolist() == [FLOWN]
    again = farm.add("lidar", cloud)
    assert (again.added, again.replaced, again.unchanged) == (0, 0, 2)
    farm.undo()
    assert flights(farm) == []


def test_the_same_survey_cannot_count_on_two_days(farm, cloud):
    farm.add("lidar", cloud, date="2024-10-01")
    assert farm.add("lidar", cloud).replaced == 2
    assert {row.date for row in flights(farm)} == {FLOWN}


def test_a_paddock_is_forecast_from_the_flights_that_stand(farm, cloud, tmp_path):
    farm.add("lidar", cloud)
    for day, gain_mm in ("2024-10-13", 20), ("2024-10-20", 300):
        points = field(lambda x, y, mm=gain_mm: hedged(x, y) + mm, side=(62, 40), density=30)
        farm.add("lidar", write_cloud(tmp_path / f"{day}.las", points), date=day)
    farm.undo()
    assert str(forecast(farm.folder.heights, [1]).maps.dates[0]) == "2024-10-14"
    done = forecast(farm.folder.path, [1], paddock="1")
    assert done.leads[0]["mean"] == pytest.approx(83, abs=8)
    assert np.nanmax(done.forecast.mean[0]) < 110
    with pytest.raises(InputError, match="Paddock 4 has no flight"):
        forecast(farm.folder.path, [1], paddock="4")


def test_a_first_flight_ranks_paddocks_and_leaves_the_level_to_the_walk(farm, cloud):
    farm.add("walks", walk(0, [1500, 1500, 1500, 1500]))
    before = farm.status(FLOWN)
    farm.add("lidar", cloud)
    after = farm.status(FLOWN)
    short, tall = (paddock(after, name).cover - paddock(before, name).cover for name in (1, 2))
    assert short + 100 < tall
    # The shipped equation reads these two as 2,500 on average.
    assert abs(short + tall) / 2 < 150


def test_an_import_that_dies_stores_nothing_and_its_map_is_swept(farm, cloud, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("swardcast.farm.store._commit", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError, match="division"):
            farm.add("lidar", cloud, date="2024-10-01")
    (left,) = farm.folder.heights.iterdir()
    assert flights(farm) == []
    os.utime(left, (0, 0))
    farm.add("lidar", cloud)
    assert [path.name[:10] for path in farm.folder.heights.iterdir()] == [str(FLOWN)]


@pytest.mark.parametrize(
    ("written", "options", "message"),
    [
        ({"crs": None}, {}, "names no coordinate system"),
        ({"crs": None}, {"crs": "local-m"}, "cannot be laid over the paddocks"),
        ({"gps_time": 0}, {}, "written on 2024-11-20, and not when it was flown"),
        ({"gps_time": GPS_TIME + 5e8}, {}, "still to come"),
        ({"corner": (WEST, SOUTH + 5000)}, {}, "lies over no paddock"),
        ({"corner": (WEST + 60, SOUTH)}, {}, "no paddock over half of its area, only 3"),
        ({}, {"ground": "plane"}, "not flat"),
    ],
)
def test_a_survey_that_cannot_be_placed_is_refused(farm, tmp_path, written, options, message):
    path = write_cloud(tmp_path / "a.las", field(side=(25, 25), density=30), **written)
    with pytest.raises(InputError, match=message):
        farm.add("lidar", path, **options)
    assert (flights(farm), farm.folder.heights.exists()) == ([], False)


def test_a_farm_without_outlines_is_told_so(tmp_path, cloud):
    with pytest.raises(InputError, match="no paddock outlines"):
        new_farm(tmp_path / "plain").add("lidar", cloud)


def test_heights_above_unseen_ground_count_for_little_and_then_for_nothing():
    blind = Flight(FLOWN, "a", "1", 30, 10, 1, 1, UNSEEN)
    assert sights([blind]).standard_error.tolist() == [40]
    sound = Flight(FLOWN.replace(day=9), "a", "2", 120, 40, 0.5, 0.1, "estimated")
    both = sights([blind, sound])
    assert (both.signals.tolist(), both.standard_error.tolist()) == ([[120]], [10])
