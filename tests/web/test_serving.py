"""The running server: its addresses, its updates, and people who save at once."""

import datetime as dt
import errno
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import weather_services
from weather_services import stored

from swardcast.errors import InputError
from swardcast.farm.records import Fertiliser, WeatherDay
from swardcast.web import network
from swardcast.web.app import create_app
from swardcast.web.serving import running
from swardcast.web.state import LastUpdate
from swardcast.web.updates import is_due

NETWORK = "127.0.0.2"
needs_second_loopback = pytest.mark.skipif(sys.platform == "darwin", reason=f"no {NETWORK}")


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    monkeypatch.setattr(network, "local_addresses", lambda: [NETWORK])


@pytest.fixture
def services(farm):
    """The farm knows these weather services on loopback, and no others."""
    with weather_services.serving() as server:
        server.farm(farm.path)
        yield server


def visitor(url=""):
    return httpx.Client(base_url=url, trust_env=False, follow_redirects=True, timeout=60)


def finished(owner):
    for _ in range(1200):
        state = owner.get("/api/farms/hill/update").json()
        if state["last"] and not state["running"]:
            return state["last"]
        time.sleep(0.05)
    raise AssertionError("The update did not end.")


@needs_second_loopback
def test_use_on_my_phone_opens_the_network_until_it_is_closed(farm):
    with running(create_app([farm.path])) as url, visitor(url) as owner, visitor() as phone:
        port = httpx.URL(url).port
        with pytest.raises(httpx.ConnectError, match="refused"):
            phone.get(f"http://{NETWORK}:{port}/")
        shown = owner.post("/f/hill/phone/open").text
        links = re.findall(rf"http://{NETWORK}:{port}/link/[\w-]+", shown)
        assert len(set(links)) == shown.count("<title>QR code") == 2
        assert phone.get(f"http://{NETWORK}:{port}/").status_code == 403
        assert "Feed wedge" in phone.get(links[0]).text
    with running(create_app([farm.path]), port=port), visitor(url) as owner, visitor() as phone:
        assert "Read-only" in phone.get(links[1]).text
        owner.post("/f/hill/phone/close")
        with pytest.raises(httpx.ConnectError, match="refused"):
            phone.get(links[1])


@needs_second_loopback
def test_a_given_host_needs_a_link_and_leaves_the_owner_a_way_in(app):
    with running(app, NETWORK) as url, visitor() as anyone:
        assert anyone.get(f"{url}/f/hill/more").status_code == 200
        assert anyone.get(f"{url.replace('127.0.0.1', NETWORK)}/f/hill/more").status_code == 403


def test_a_port_in_use_is_explained(app, farm):
    with running(app) as url, pytest.raises(InputError, match="is in use"):
        running(create_app([farm.path]), port=httpx.URL(url).port).__enter__()


def test_nothing_is_fetched_until_the_farm_says_yes(farm, services):
    with running(create_app([farm.path])) as url, visitor(url) as owner:
        assert "Fetch weather and images?" in owner.get("/").text
        assert "has not agreed" in owner.post("/api/farms/hill/update").json()["error"]
        today = owner.post("/f/hill/update/consent", data={"fetch": "no"}).text
        assert "Fetch weather and images?" not in today
        assert not services.asked
        owner.post("/f/hill/update/consent", data={"fetch": "yes"})
        assert not finished(owner)["failed"]
        assert "It worked" in owner.get("/f/hill/update").text
    assert len(stored(farm.folder, WeatherDay)) > 300


def test_a_farm_that_agreed_is_updated_unasked_and_a_failure_is_shown(app, services):
    services.queued["met_norway"].append((403, {}, "no"))
    app.state.farms.get("hill").state.change(may_fetch=True)
    with running(app) as url, visitor(url) as owner:
        assert finished(owner)["failed"]
        assert "MET Norway failed" in owner.get("/f/hill/update").text
        assert "did not all work" in owner.get("/").text


def no_room(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_an_update_on_a_full_disk_says_so_and_waits_to_try_again(
    app, client, services, monkeypatch
):
    served = app.state.farms.get("hill")
    served.state.change(may_fetch=True)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", no_room)
        client.post("/api/farms/hill/update")
        assert "the disk is full" in finished(client)["notes"][-1]
    assert not is_due(served, dt.datetime.now(dt.UTC))
    client.post("/api/farms/hill/update")
    assert not finished(client)["failed"]


def test_a_full_disk_leaves_no_empty_mark_for_another_farm_to_match(app, farm, monkeypatch):
    monkeypatch.setattr("pathlib.Path.write_bytes", lambda path, _: no_room(path.touch()))
    with pytest.raises(OSError, match="No space"):
        app.state.farms.get("hill").state.change(shared=True)
    assert not (farm.path / ".serve-id").exists()


@pytest.mark.parametrize(
    ("failed", "hours", "due"),
    [(False, 10, False), (False, 12, True), (True, 2, False), (True, 4, True)],
)
def test_an_update_is_due_on_the_farms_next_day_or_soon_after_a_failure(app, failed, hours, due):
    served, noon = app.state.farms.get("hill"), dt.datetime(2025, 7, 1, 0, 30, tzinfo=dt.UTC)
    served.state.change(last_update=LastUpdate(finished=noon, failed=failed, notes=[]))
    assert not is_due(served, noon + dt.timedelta(hours=hours))
    served.state.change(may_fetch=True)
    assert is_due(served, noon + dt.timedelta(hours=hours)) == due


def test_two_people_saving_while_an_update_runs_lose_nothing(app, farm, services):
    halfway, today = threading.Event(), farm.folder.day(None)

    def slow_history(query):
        assert halfway.wait(30)
        return weather_services.nasa_power(query)

    services.answers["nasa_power"] = slow_history

    def save(url, numbers, setting):
        with visitor(f"{url}/api/farms/hill") as person:
            ids = {row["name"]: row["id"] for row in person.get("/walk").json()["paddocks"]}
            for count, number in enumerate(numbers):
                entry = {"id": f"e{number}", "date": str(today), "paddock_id": ids[str(number)]}
                walk = {"entries": [entry | {"value": 2000 + number}]}
                person.post("/walk", json=walk).raise_for_status()
                dressing = {"date": str(today), "paddock": str(number), "kg_n_ha": number}
                person.post("/records/fertiliser", json=dressing).raise_for_status()
                person.patch("/settings", json={setting: 20 + number}).raise_for_status()
                if count == 1:
                    assert halfway.is_set() or person.get("/update").json()["running"]
                    halfway.set()

    with running(app) as url, visitor(url) as owner, ThreadPoolExecutor() as people:
        owner.post("/f/hill/update/consent", data={"fetch": "yes"})
        shares = [range(1, 7), range(7, 13)], ["targets.rotation_days", "feed.bale_price"]
        list(people.map(save, [url, url], *shares))
        assert not finished(owner)["failed"]
        paddocks = owner.get("/api/farms/hill/status").json()["paddocks"]
    assert [row["last_reading"] for row in paddocks] == list(range(2001, 2013))
    assert sorted(row.kg_n_ha for row in stored(farm.folder, Fertiliser)) == list(range(1, 13))
    assert len(stored(farm.folder, WeatherDay)) > 300
    settings = farm.folder.settings
    assert (settings.targets.rotation_days, settings.feed.bale_price) == (26, 32)


def test_the_command_serves_a_farm_and_logs_no_address(farm):
    words = [sys.executable, "-m", "swardcast", "serve", str(farm.path), "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            with visitor(run.stdout.readline().strip()) as owner:
                assert owner.base_url.host == "127.0.0.1"
                assert "Feed wedge" in owner.get("/").text
                owner.get("/link/not-for-logs")
        finally:
            run.terminate()
        assert "not-for-logs" not in "".join(run.communicate())


def test_the_command_names_a_folder_that_is_no_farm(tmp_path, command):
    ended = command("serve", tmp_path)
    assert (ended.returncode, "is not a farm" in ended.stderr) == (2, True)
