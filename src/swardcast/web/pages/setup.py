"""From nothing to a first walk: paddocks and region, then a mob and the question of fetching."""

from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from swardcast.api.farm import Farm
from swardcast.api.paddocks import create
from swardcast.errors import InputError
from swardcast.farm.entries import MAX_NAME_LENGTH, tidy
from swardcast.farm.folder import building
from swardcast.farm.settings import make_settings
from swardcast.farm.sheets.mobs import MAX_HEAD, MAX_INTAKE_KG
from swardcast.farm.units import KG_PER_LB
from swardcast.report.formats import counted
from swardcast.web.access import FarmVisit, Visit, owner_only, page_router
from swardcast.web.forms import Typed, number, text
from swardcast.web.pages.fetching import answer
from swardcast.web.pages.paddock_files import Upload, typed_list
from swardcast.web.showing import done, page

REGIONS = {
    "nz": "New Zealand (covers to ground)",
    "au": "Australia (covers to ground)",
    "uk": "United Kingdom (covers to ground)",
    "ie": "Ireland (covers above 4 cm)",
    "be": "Belgium (covers above 5 cm)",
    "us": "United States (covers to ground)",
}


async def _can_add(request: Request) -> None:
    if not request.app.state.farms.can_add:
        raise HTTPException(
            404, "To set up a new farm, start `swardcast serve` with no farm named."
        )


site = APIRouter(include_in_schema=False, dependencies=[Depends(owner_only), Depends(_can_add)])
pages = page_router()
pages.dependencies.append(Depends(owner_only))
routers = [site, pages]


@site.get("/setup")
def setup_page(request: Request) -> Response:
    return page(request, "setup.html", regions=REGIONS)


@site.post("/setup")
def make_farm(request: Request, form: Typed) -> Response:
    farms, upload = request.app.state.farms, Upload(form)
    name, region, lines = tidy(text(form, "name")), text(form, "region"), text(form, "list")
    try:
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise InputError(f"Give the farm a name of 1 to {MAX_NAME_LENGTH} letters.")
        if name.casefold() in (served.name.casefold() for served in farms):
            raise InputError(f"There is a farm called {name} already. Choose another name.")
        chosen = {"units": text(form, "units")} if text(form, "units") else {}
        imperial = make_settings({"region": region, **chosen}).units == "imperial"
        path = farms.new_folder(name)
        place: dict[str, Any] = {"region": region, "location": text(form, "location") or None}
        if upload and lines:
            raise InputError(
                "There is both a file and a typed list. Send this again to use the list, or "
                "clear it and choose the file again."
            )
        with building(path) as draft:  # so that no farm stands without its name and units
            if upload:
                with upload.source() as (file, options):
                    outcome = create(draft.path, paddocks=file, **place, **options)
            else:
                outcome = create(draft.path, paddocks=typed_list(lines, imperial=imperial), **place)
            Farm(draft.path).change_settings({"name": name, **chosen})
    except InputError as error:
        again = {"typed": form, "upload": upload and not lines and upload.shown(), "error": error}
        return page(request, "setup.html", status_code=400, regions=REGIONS, **again)
    visit = FarmVisit(request, farms.add(path), "owner")
    area = visit.units.area(sum(row["area_ha"] for row in visit.farm.list_paddocks()))
    made = f"{name} has {counted(outcome.added, 'paddock')}, {area} {visit.units.area_unit} in all."
    return done(visit, "start", made, outcome.notes)


@pages.get("/start")
def start_page(visit: Visit) -> Response:
    return page(visit, "start.html")


@pages.post("/start")
def start(visit: Visit, form: Typed) -> Response:
    try:
        if text(form, "head") or text(form, "intake"):
            _add_mob(visit, text(form, "mob") or "herd", text(form, "head"), text(form, "intake"))
    except InputError as error:
        return page(visit, "start.html", status_code=400, typed=form, error=error)
    if text(form, "fetch"):
        answer(visit, may_fetch=text(form, "fetch") == "yes")
    return done(visit, "walk", "Last step: enter a walk. Some of the paddocks will do.")


def _add_mob(visit: FarmVisit, name: str, head_typed: str, intake_typed: str) -> None:
    unit, kg = ("lb", KG_PER_LB) if visit.units.imperial else ("kg", 1.0)
    head, intake = number(head_typed, "Head"), number(intake_typed, "Intake")
    if not 0 < head <= MAX_HEAD or not 0 < intake * kg <= MAX_INTAKE_KG:
        raise InputError(
            f"Give the number of animals, and an intake of up to {MAX_INTAKE_KG / kg:.0f} {unit} "
            "of dry matter for one animal in a day."
        )
    visit.farm.enter("mobs", date=visit.today, mob=name, head=head, **{f"intake_{unit}": intake})
