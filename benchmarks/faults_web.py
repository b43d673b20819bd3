"""A request to every route of the web app that writes."""

import re
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

from faults_commands import hold
from faults_rig import Command
from released_farms import FULL, LAST_DAY

from swardcast import Farm
from swardcast.farm import clock

PAGE, API = "/f/{farm}", "/api/farms/{farm}"
# What stands for each name in a route's address. `request` adds the id of an upload.
NAMED = {"farm": "farm", "action": "rename", "role": "edit", "photo_id": "62d2c7f75b73"}
LAST_CHANGE = 26
_UPLOAD = re.compile(r'(?:"upload":"|/)([0-9a-f]{32})\b')


class Noon(datetime):
    """A form takes its day from the clock, so that stands still on the farm's last day."""

    @classmethod
    def now(cls, tz: Any = None) -> datetime:
        return datetime.fromisoformat(f"{LAST_DAY}T12:00+12:00").astimezone(tz)


@cache
def _client() -> Any:
    from fastapi.testclient import TestClient

    from swardcast.web.app import create_app

    app = create_app(["farm"], home=Path("home"))
    return TestClient(app, "http://127.0.0.1:8000", False, client=("127.0.0.1", 50000))


def routes() -> set[str]:
    """Return the app's routes but for those that only read, as in "POST /setup"."""
    from fastapi.routing import iter_route_contexts

    from swardcast.web.app import create_app
    from swardcast.web.guard import READING

    found = iter_route_contexts(create_app(home=Path("home")).routes)
    return {f"{way} {route.path}" for route in found for way in route.methods - {*READING}}


def request(route: str, kind: str = "walks", **details: Any) -> Any:
    """Ask the web app, and end as a command would."""
    method, address = route.format(kind=kind, **NAMED).split()
    reply = _client().request(method, address, follow_redirects=False, **details)
    if reply.status_code >= 400:
        print(reply.text, file=sys.stderr)
        sys.exit(1 if "swardcast has a fault" in reply.text else 2)
    if kept := _UPLOAD.search(reply.headers.get("location", reply.text)):
        NAMED["upload"] = kept[1]
    return reply


def commands(given: Path, services: dict[str, object]) -> list[Command]:
    """Return the saves, each named by its route. An upload is tried with what follows it."""

    def save(route: str, before: Callable[[], object] = dict, **details: Any) -> Command:
        def prepare() -> None:
            clock.datetime = Noon
            NAMED["ref"] = Farm("farm").records("walks")[0].ref
            before()

        send = partial(request, route, **details)
        return Command(route, send, prepare, threaded=True)

    def chain(*saves: Command) -> Command:
        name = ", ".join(each.name for each in saves)
        return replace(saves[0], name=name, run=lambda: [each.run() for each in saves])

    def fetching(route: str) -> Command:
        def allow() -> None:
            Farm("farm").change_settings(services | {"imagery.enabled": False})
            _served().state.change(may_fetch=True)
            hold("api.update", "_refit")  # which is `status`

        def fetch() -> None:
            request(route)
            while _client().app.state.updates.is_running(_served()):
                time.sleep(0.002)
            last = _served().state.read().last_update
            if not last or last.failed:
                print(*last.notes if last else (), file=sys.stderr)
                sys.exit(2)

        return replace(save(route, allow), run=fetch, stepwise=True)

    def set_up() -> None:
        from swardcast.web.farms import Farms

        _client().app.state.farms = Farms([], Path("home"))
        dale = {"name": "Dale", "region": "nz", "units": "imperial"}
        request("POST /setup", data=dale, files=file("map.geojson"))

    def file(name: str) -> dict[str, Any]:
        return {"files": (name, (given / name).read_bytes())}

    def planned() -> None:
        Farm("farm").enter("walks", date=LAST_DAY, paddock="1", cover=2900)
        Farm("farm").plan()

    def budgeted() -> None:
        Farm("farm").budget(until=until["until"])

    day, until, one = {"date": "2025-09-22"}, {"until": "2025-10-20"}, {"paddock": "1"}
    ids = "7b4d47106d18", "928d3702b67e"
    entries = [{"id": f"phone-{key}", "paddock_id": key, "value": 2300} | day for key in ids]
    water = {"paddock": ["1", "2"], "mm": 10} | day
    reading = {"value": 2500, "unit": "cover", "method": "plate"} | one | day
    residual, herd = {"targets.residual": 1600}, {"head": 9, "intake": 8}
    sheet, photo, placed = file("walks.csv"), file("1.jpg"), {"paddock": "2"} | day
    # These are sent alike by a form and as JSON.
    twice = [
        ("paddocks/{action}", "paddocks/{action}", "", one | {"name": "One"}),
        ("plan/pins/{kind}", "pins/{kind}", "rotation", {"value": 30}),
        ("plan/pins/{kind}/clear", "pins/{kind}/clear", "graze", {"mob": "milkers"}),
        ("shut", "closures", "", one | {"reason": "wet"}),
        ("shut/reopen", "closures/clear", "", {"paddock": "Yard"}),
        ("graze", "graze", "", one | {"mob": "milkers"}),
        ("check/dismiss", "queries/dismiss", "", one | day | {"query": "grazing"}),
        ("records/{kind}/new", "records/{kind}", "irrigation", water),
        ("undo", "undo", "", {"change": LAST_CHANGE}),
    ]
    return [
        *(save(f"POST {PAGE}/{path}", kind=kind, data=sent) for path, _, kind, sent in twice),
        *(save(f"POST {API}/{path}", kind=kind, json=sent) for _, path, kind, sent in twice),
        save(f"POST {PAGE}/records/{{kind}}/{{ref}}", data=reading),
        save(f"PATCH {API}/records/{{kind}}/{{ref}}", json={"value": 15}),
        save(f"POST {PAGE}/records/{{kind}}/{{ref}}/remove"),
        save(f"DELETE {API}/records/{{kind}}/{{ref}}"),
        save(f"POST {PAGE}/check/confirm", data=one | day | {"was": "cut"}),
        save(f"POST {API}/walk", json={"entries": entries}),
        save(f"POST {PAGE}/walk/order", data={"paddock": ["Yard", "2"], "place": [1, 2]}),
        save(f"PUT {API}/walk/order", json={"paddocks": ["Yard", "2"]}),
        save(f"POST {PAGE}/plan/issue", planned),
        save(f"POST {API}/plan/issued", planned, json={}),
        save(f"POST {PAGE}/budget", budgeted, data=until),
        save(f"POST {API}/budget", budgeted, json=until),
        save(f"POST {PAGE}/settings", data=residual | {"shown_in": "kg DM/ha to ground"}),
        save(f"PATCH {API}/settings", json=residual),
        save(f"POST {PAGE}/paddocks/map", _unmapped, files=file("map.geojson")),
        save(f"POST {PAGE}/backups", data={"name": next((FULL / "backups").iterdir()).name}),
        chain(
            save(f"POST {PAGE}/upload", data={"kind": "walks"}, files=sheet),
            save(f"POST {PAGE}/upload/{{kind}}/{{upload}}"),
        ),
        chain(
            save(f"POST {API}/uploads", files=sheet),
            save(f"POST {API}/uploads/{{upload}}/{{kind}}/preview", json={}),
            save(f"POST {API}/uploads/{{upload}}/{{kind}}", json={}),
        ),
        save(
            f"POST {PAGE}/upload/{{kind}}/{{upload}}/names",
            partial(NAMED.update, upload="0"),
            data={"name": "One"} | one,
        ),
        chain(
            save(f"POST {PAGE}/photos/new", _classic_photos, files=photo),
            save(f"POST {PAGE}/photos/waiting/{{upload}}", data=placed | {"ticked": 0}),
        ),
        save(f"POST {API}/photos", _classic_photos, files=photo, data=placed),
        save(f"POST {PAGE}/photos/{{photo_id}}/remove"),
        save(f"DELETE {API}/photos/{{photo_id}}"),
        save(f"POST {PAGE}/phone/open", _fix_new_keys),
        save(f"POST {PAGE}/phone/close", _share),
        save(f"POST {PAGE}/phone/replace/{{role}}", _share),
        save(f"POST {PAGE}/update/consent", data={"fetch": "no"}),
        replace(save(f"POST {PAGE}/start", data=herd | {"fetch": "no"}), stepwise=True),
        fetching(f"POST {PAGE}/update"),
        fetching(f"POST {API}/update"),
        Command("POST /setup", set_up, threaded=True),
    ]


def _served() -> Any:
    return _client().app.state.farms.get("farm")


def _fix_new_keys() -> None:
    hold("web.pages.links", "new_key")


def _share() -> None:
    _fix_new_keys()
    _served().state.change(shared=True, keys={"edit": "old", "read": "other"})


def _unmapped() -> None:
    """Its first map gives a farm its location, and so changes its settings too."""
    Farm("farm").change_settings({"location": None})


def _classic_photos() -> None:
    from swardcast.api.photo_farm import Reading

    Reading.falls_back = True  # to the classic method. Both are stored alike
