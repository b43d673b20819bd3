"""Making a farm, and changing its paddocks and settings, by form."""

import errno
import html
import json
import re

import pytest
from fastapi.testclient import TestClient
from imagery_archive import outline, write_map

from swardcast import Farm, InputError
from swardcast.report.formats import Units
from swardcast.web.app import create_app
from swardcast.web.pages.paddock_files import typed_areas
from swardcast.web.pages.setting_fields import GROUPS


@pytest.fixture
def newcomer():
    return TestClient(create_app(), "http://127.0.0.1", client=("127.0.0.1", 1))


def set_up(client, files=None, **form):
    return client.post("/setup", data={"name": "Dale", "region": "be", **form}, files=files)


def save_settings(client, changes, page=None):
    """Send the settings' forms as a browser would, with some fields altered."""
    page = page or client.get("/f/hill/settings").text
    found = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page)
    form = {name: html.unescape(value) for name, value in found}
    form |= {name[4:]: value for name, value in form.items() if name.startswith("was ")}
    return client.post("/f/hill/settings", data=form | changes)


@pytest.mark.parametrize(
    "lines",
    [
        "7 4.5\nTop 2 3",
        "Paddock\tArea (ha)\r\n7\t4,5\r\n\r\nTop 2\t3\r\n",
        "7;4,5;\nTop 2;3 ha",
        "7, 4.5\nTop 2, 3.000",
    ],
)
def test_a_list_reads_alike_however_it_is_typed(lines):
    assert typed_areas(lines, imperial=False) == {"7": 4.5, "Top 2": 3}


@pytest.mark.parametrize(
    ("lines", "cause"),
    [("1 4\nTop 2,4", "Line 2.*two ways"), ("a 4\nA 5", "used already"), ("7", "then an area")],
)
def test_a_doubtful_list_is_refused(lines, cause):
    with pytest.raises(InputError, match=cause):
        typed_areas(lines, imperial=False)


def test_an_american_types_acres_and_pounds(newcomer, home):
    assert "20.0 ac" in set_up(newcomer, region="us", list="a 10\nb 10").text
    newcomer.post("/f/dale/start", data={"head": "10", "intake": "40"})
    status = Farm(home / "dale").status()
    assert status.area_ha == pytest.approx(8.09, abs=0.01)
    assert status.demand == pytest.approx(20 * 1.12085, abs=0.1)  # 20 lb/ac


def test_a_refused_form_keeps_what_was_typed_and_makes_nothing(newcomer, home):
    reply = set_up(newcomer, list="<b> 4\nno area")
    assert (reply.status_code, "&lt;b&gt; 4\nno area</textarea>" in reply.text) == (400, True)
    assert not home.exists()


def test_a_farm_is_made_with_its_name_and_units_or_not_at_all(newcomer, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Farm, "change_settings", full)
        assert "the disk is full" in set_up(newcomer, list="1 4", units="imperial").text
    assert not len(create_app().state.farms)
    assert "Dale has 1 paddock, 4.0 ac" in set_up(newcomer, list="1 4", units="imperial").text


def test_a_farms_name_cannot_choose_its_folder(newcomer, home):
    for name in ("../../away", "Away", "away", "CON", "羊"):
        set_up(newcomer, name=name, list="1 4")
    assert sorted(each.name for each in home.iterdir()) == ["away", "away-2", "con-farm", "farm"]
    assert len(create_app().state.farms) == 4


def test_a_map_that_asks_a_question_gets_boxes_to_tick(newcomer, home):
    features = [
        {
            "type": "Feature",
            "properties": {"name": str(at), "use": "Ditch" if at > 3 else "Grassland"},
            "geometry": outline((200 * at, -100, 200 * at + 150, 0)).__geo_interface__,
        }
        for at in range(6)
    ]
    drawn = json.dumps({"type": "FeatureCollection", "features": features})
    asked = set_up(newcomer, {"files": ("../my map.geojson", drawn)}).text
    assert 'value="use=Grassland"' in asked
    assert "--where" not in asked
    assert 'role="alert">my map.geojson: not all' in asked
    token = re.search(r'name="upload" value="([^"]+)"', asked)[1]
    start = set_up(newcomer, upload=token, where="use=Grassland").text
    assert [row["name"] for row in Farm(home / "dale").list_paddocks()] == ["0", "1", "2", "3"]
    assert "the farm's location" in start
    assert not newcomer.get("/api/farms/dale/update").json()["may_fetch"]


def test_a_map_is_laid_over_a_typed_list(tmp_path, newcomer):
    set_up(newcomer, list="West 3\nEast 3")
    files = {"files": ("map.geojson", write_map(tmp_path / "map.geojson").read_bytes())}
    offered = newcomer.post("/f/dale/paddocks/map", data={"choose": "yes"}, files=files).text
    assert "name: West, East</option>" in offered
    assert "0 added, 2 changed" in newcomer.post("/f/dale/paddocks/map", files=files).text
    assert "Map of cover" in newcomer.get("/").text


def test_paddocks_are_edited_by_form(farm, client):
    for action, form in {
        "rename": {"paddock": "1", "name": "a/../b"},
        "area": {"paddock": "2", "area": "2,5"},
        "split": {"paddock": "3", "parts": "3a 1\n3b 2"},
        "merge": {"paddocks": ["4", "5"], "name": "45"},
        "retire": {"paddock": "6"},
        "add": {"name": "New", "area": "7"},
        "alias": {"paddock": "7", "name": "Seven"},
    }.items():
        assert client.post(f"/f/hill/paddocks/{action}", data=form).status_code == 200, action
    areas = {row["name"]: row["area_ha"] for row in farm.list_paddocks()}
    expected = {"a/../b": 3, "2": 2.5, "3a": 1, "3b": 2, "45": 6, "New": 7, "6": None}
    assert {name: areas.get(name) for name in expected} == expected
    for name in ("a/../b", "3a", "45", "New", "Seven"):
        assert client.get("/f/hill/paddock", params={"name": name}).status_code == 200
    refused = client.post("/f/hill/paddocks/rename", data={"paddock": "2", "name": "8"})
    assert (refused.status_code, 'name="name" value="8"' in refused.text) == (400, True)


def test_settings_are_typed_in_the_farms_units_and_only_changes_are_written(farm, client):
    farm.change_settings({"units": "imperial"})
    changes = {"targets.residual": "1500", "seasons.spring_start": "July 25"}
    assert "Saved." in save_settings(client, changes | {"feed.supplement_waste": "25"}).text
    settings = farm.folder.settings
    assert settings.targets.residual == pytest.approx(1681.3, abs=0.1)
    assert (settings.seasons.spring_start, settings.feed.supplement_waste) == ("07-25", 0.25)
    assert "\nslope" not in farm.folder.settings_file.read_text(encoding="utf-8")
    assert "Residual after grazing cannot be 9000" in (
        save_settings(client, {"targets.residual": "9000"}).text
    )


def test_every_setting_reads_back_as_it_is_shown(farm):
    farm.change_settings({"region": "ie", "location": {"latitude": 52.1, "longitude": -8.2}})
    settings = farm.folder.settings
    units = Units("above_4cm")
    rows = [row for group in GROUPS.values() for row in group]
    farm.change_settings({r.key: r.read(r.shown(settings, units), settings, units) for r in rows})
    assert farm.folder.settings == settings


def test_a_stale_settings_page_neither_undoes_nor_misreads_anothers_change(farm, client):
    stale = client.get("/f/hill/settings").text
    farm.change_settings({"targets.rotation_days": 30})
    save_settings(client, {"targets.residual": "1600"}, stale)
    assert dict(farm.folder.settings.targets) == {"residual": 1600, "rotation_days": 30}
    farm.change_settings({"units": "imperial"})
    assert save_settings(client, {"targets.residual": "1700"}, stale).status_code == 400
    assert farm.folder.settings.targets.residual == 1600


def test_no_service_address_can_be_set_from_the_web(client):
    reply = client.patch("/api/farms/hill/settings", json={"imagery.url": "http://127.0.0.1:1"})
    assert "cannot be set from here" in reply.json()["error"]
