"""What the reading pages and their JSON show."""

import datetime as dt
import io
import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from imagery_archive import LUSH, make_farm, numbers, write_cube
from PIL import Image
from small_farms import new_farm

from swardcast.api.imagery import add_imagery
from swardcast.report.formats import Units
from swardcast.web.pages.plan import _pin_end

PAGES = [
    *("", "plan", "plan?days=28", "plan/print", "plan/pins", "plan/issued", "plan/what-if"),
    *("budget", "season", "season?season=spring", "review", "score", "more", "report"),
    *("paddock?name=3", "paddock?name=3&span=all", "paddocks", "paddocks/edit?name=3"),
    *("settings", "update", "phone"),
]


def every_page(client, slug="hill"):
    replies = {name: client.get(f"/f/{slug}/{name}") for name in PAGES}
    assert {name for name, reply in replies.items() if reply.status_code != 200} == set()
    return {name: reply.text for name, reply in replies.items()}


def test_names_stay_text_and_no_page_loads_from_outside(farm, client):
    farm.rename("12", "<script>x")
    farm.rename("11", "=1+1")
    farm.change_settings({"name": "<script>x"})
    mob = {"date": farm.folder.day(None), "mob": '"><script>x', "head": 5, "intake_kg": 9}
    farm.add("mobs", pd.DataFrame([mob]))
    for name, text in every_page(client).items():
        assert "&lt;script&gt;x" in text, name
        assert "<script>x" not in text, name
        assert not re.search(r'(src|href|action)="(https?:)?//', text), name
    packed = zipfile.ZipFile(io.BytesIO(client.get("/api/farms/hill/export").content))
    listed = packed.read("paddocks.csv").decode()
    assert "1+1" in listed
    assert not re.search(r'(?m)(^|,)"?=', listed)


def test_an_imperial_farm_is_shown_no_metric_figure(farm, client):
    farm.change_settings({"units": "imperial"})
    farm.pin("supplement", value=3)
    pages = every_page(client)
    assert f"<b>{Units('ground', True).farm_cover(farm.status().average_cover)}</b>" in pages[""]
    for name, text in pages.items():
        assert not re.search(r"kg (DM|N)|\d ha\b|/ha|m²", text), name


@pytest.mark.parametrize("region", ["ie", "us"])
def test_every_page_works_on_a_farm_with_no_records(tmp_path, app, client, region):
    app.state.farms.add(new_farm(tmp_path / "bare", region=region).path)
    assert "No walk yet" in every_page(client, "bare")[""]


def test_a_change_made_elsewhere_shows_at_once(farm, client):
    assert "Top" not in client.get("/").text
    farm.rename("1", "Top")
    assert "Top" in client.get("/").text
    farm.change_settings({"cover.basis": "above_4cm"})
    assert "to ground" not in client.get("/").text


def test_the_json_is_that_of_the_python_calls(farm, client):
    day = farm.folder.day(None) - dt.timedelta(2)
    for route, result in {
        "status": farm.status(),
        f"status?on={day}": farm.status(day),
        "forecast?days=3": farm.forecast(days=3),
        "score": farm.score(),
        "plan?days=10": farm.plan(days=10),
        "plan/what-if?head=milkers=150": farm.what_if(head={"milkers": 150}),
        "budget": farm.budget(),
        "seasons/spring": farm.rotation_planner("spring"),
        "review": farm.review(),
        "decisions": farm.decisions(),
        "paddocks/history?name=3": farm.history("3"),
    }.items():
        assert client.get(f"/api/farms/hill/{route}").json() == result.model_dump(mode="json")


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("plan?days=99", "Choose from 7 to 28"),
        ("status?on=soon", "on: "),
        ("status?on=2099-01-01", "days ahead"),
        ("paddocks/history?name=99", "no paddock"),
    ],
)
def test_bad_input_gets_one_message(client, route, cause):
    reply = client.get(f"/api/farms/hill/{route}")
    assert (reply.status_code, cause in reply.json()["error"]) == (400, True)


def test_every_json_route_is_in_the_manual(app):
    docs = Path(__file__).parents[2] / "docs"
    pages = "web-api.md", "web-entry.md", "photos.md"
    manual = "".join((docs / page).read_text("utf-8") for page in pages)
    for path, methods in app.openapi()["paths"].items():
        route = re.sub(r"\{\w+\}", "[^/`]+", path.removeprefix("/api/farms/{farm}/"))
        for method in methods:
            assert re.search(rf"{method.upper()}[A-Z, ]*(\| `| ){route}`", manual), (method, path)


def test_a_pin_steers_the_plan_until_it_is_cleared(farm, client):
    shown = client.post("/f/hill/plan/pins/graze", data={"paddock": "5"}).text
    assert "milkers in 5," in shown
    assert (farm.plan().move_rows[0].paddock, farm.plan().move_rows[0].source) == ("5", "pinned")
    client.post("/f/hill/plan/pins/graze/clear", data={"paddock": "5"})
    assert not farm.decisions().pins
    closure = {"paddock": "5", "reason": "wet"}
    assert client.post("/api/farms/hill/closures", json=closure).status_code == 200
    assert "is shut (wet)" in client.post("/f/hill/plan/pins/graze", data={"paddock": "5"}).text
    client.post("/api/farms/hill/closures/clear", json=closure)
    assert not farm.decisions().shut


def test_supplement_is_typed_in_pounds_on_an_imperial_farm(farm, client):
    farm.change_settings({"units": "imperial"})
    tried = client.get("/f/hill/plan/what-if", params={"supplement milkers": "11"}).text
    assert (
        Units("ground", True).feed(farm.plan(days=14, supplement={"milkers": 4.99}).supplement_kg)
        in tried
    )
    client.post("/f/hill/plan/pins/supplement", data={"value": "11"})
    assert farm.decisions().pins[0].value == pytest.approx(4.99, abs=0.01)


def test_an_issued_plan_stays_as_it_was(farm, client):
    issued = client.post("/f/hill/plan/issue")
    farm.rename("12", "Renamed")
    farm.change_settings({"units": "imperial", "targets.residual": 1700})
    assert client.get(issued.url).text == issued.text
    assert issued.url.path in client.get("/f/hill/plan/issued").text


def test_own_budget_figures_are_tried_and_then_kept(farm, client):
    today, opening = farm.folder.day(None), farm.budget().opening
    form = {
        "until": str(today + dt.timedelta(1)),
        f"{today} growth": "10",
        f"{today} intake": "110",
    }
    assert f"comes to {Units('ground').farm_cover(opening - 100)}" in (
        client.get("/f/hill/budget", params=form).text
    )
    assert "Growth cannot be -1" in client.post("/f/hill/budget", data={f"{today} growth": -1}).text
    assert farm.budget().kept_on is None
    client.post("/f/hill/budget", data=form)
    assert (farm.budget().kept_on, farm.budget().closing) == (today, opening - 100)


def test_the_list_of_farms_sorts_across_bases_and_outlives_a_broken_farm(tmp_path, app, client):
    irish, broken = new_farm(tmp_path / "irish", 1, "ie"), new_farm(tmp_path / "broken")
    irish.add(
        "walks", pd.DataFrame({"date": irish.folder.day(None), "paddock": ["1"], "cover": 1900})
    )
    broken.folder.store.path.write_bytes(b"not a database")
    for each in irish, broken:
        app.state.farms.add(each.path)

    def order(query):
        return re.findall(r'href="/f/(\w+)/"', client.get(query).text)

    assert order("/") == ["broken", "hill", "irish"]
    assert order("/farms?by=cover") == ["hill", "irish", "broken"]
    assert order("/farms?by=walk") == ["irish", "hill", "broken"]
    assert order("/farms?by=walk&falling=1") == ["hill", "irish", "broken"]
    rows = client.get("/api/farms").json()
    assert [row["days_since_walk"] for row in rows] == [None, 2, 0]
    assert "not a database" in rows[0]["error"]


def test_a_paddock_shows_each_reading_and_its_latest_images(tmp_path, app, client):
    assert client.get("/f/hill/paddock?name=3").text.count('class="reading"') == 2 * 2  # two sizes
    folder = make_farm(tmp_path / "seen")
    days = [f"2023-05-{day:02}" for day in range(1, 27, 5)]
    add_imagery(folder, write_cube(tmp_path / "may.nc", dict.fromkeys(days, numbers(LUSH))))
    app.state.farms.add(folder.path)
    sources = re.findall(r'<img src="([^"]+)"', client.get("/f/seen/paddock?name=West").text)
    assert [source[-10:] for source in sources] == days[:1:-1]
    assert len(client.get("/api/farms/seen/paddocks/history?name=West").json()["days"]) == 85
    picture = Image.open(io.BytesIO(client.get(sources[0].replace("&amp;", "&")).content))
    red, green, blue, _ = picture.getpixel((200, 200))
    assert green > 1.5 * max(red, blue)


def test_pinning_a_move_asks_for_no_more_days_than_it_has_grass(farm, client):
    spans = re.findall(
        r'"start" value="(.+?)">\s*<input[^>]*"end" value="(.+?)"',
        client.get("/f/hill/plan?days=28").text,
    )
    moves = farm.plan(days=28).move_rows
    first = moves[0].date_in
    noon_to_noon = moves[0].model_copy(update={"days": 2.0, "date_out": first + dt.timedelta(2)})
    assert _pin_end(noon_to_noon) == first + dt.timedelta(1)
    for (start, end), move in zip(spans, moves, strict=True):
        days = (dt.date.fromisoformat(end) - dt.date.fromisoformat(start)).days + 1
        assert days == pytest.approx(max(move.days, 1), abs=0.55)


def test_too_much_supplement_is_refused_in_pounds_on_an_imperial_farm(farm, client):
    farm.change_settings({"units": "imperial"})
    pinned = client.post("/f/hill/plan/pins/supplement", data={"mob": "milkers", "value": "90"})
    tried = client.get("/f/hill/plan/what-if", params={"supplement milkers": "90"})
    for response in pinned, tried:
        assert "cannot be 90.0 lb. Give 0 to 37.5 lb DM per head." in response.text


def test_a_rough_photo_hides_no_recent_reading_and_no_negative_cover_is_expected(farm, client):
    today, photo = farm.folder.day(None), Path(__file__).parents[2] / "docs/tutorial-photo.jpg"
    farm.change_settings({"cover.basis": "above_5cm"})
    farm.add("photos", photo, paddock="1", date=today, method="classic")
    assert farm.status().paddock_rows[0].last_source == "classic photo"
    pages = {name: client.get(f"/f/hill/{name}").text for name in ("", "report", "paddock?name=1")}
    assert all(re.search(r">160\b", text) and "≈" not in text for text in pages.values())

    assert farm.history("1").readings[-1].low == -1750
    table = pages["paddock?name=1"].partition("Expected</th>")[2].partition("</table>")[0]
    assert "under 5 cm to " in table
    assert not re.search(r"(?<!<b)>-\d", table)  # an entered reading stays as it is

    yesterday = today - dt.timedelta(1)
    farm.add("grazings", pd.DataFrame([{"paddock": "1", "date_in": yesterday}]))
    assert re.search(r"≈ a sensor.*≈-?\d+,", client.get("/f/hill/report").text, re.DOTALL)
