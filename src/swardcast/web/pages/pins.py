"""Overriding the plan, and giving a choice back to it."""

import datetime as dt
from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field

from swardcast.advice.plan_results import Decisions
from swardcast.api.outcome import Outcome
from swardcast.errors import InputError
from swardcast.web.access import FarmVisit, Visit, api_router, page_router
from swardcast.web.entry.shared import paddock_names, present_mobs
from swardcast.web.forms import On, Typed, day, kilograms, number, text
from swardcast.web.showing import done, page

pages, api = page_router(), api_router()
routers = [pages, api]
Kind = Literal["graze", "bale", "no_bale", "rotation", "supplement"]


class Span(BaseModel):
    """Some days, both ends included. `start` is today by default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    paddock: str | None = None
    start: dt.date | None = None


class Which(Span):
    """The pins of a mob or a paddock, or all of a kind."""

    mob: str | None = None
    end: dt.date | None = None


class Override(Which):
    """What to pin."""

    value: float | None = Field(None, description="Days of rotation, or kg DM per head and day.")


class Reopening(Span):
    """A withholding period ends only if `reason` names it."""

    paddock: str
    reason: str | None = None


class Closure(Reopening):
    """`reason` is silage, crop, resowing, wet or withholding."""

    reason: str
    end: dt.date | None = None


@pages.get("/plan/pins")
def pins_page(visit: Visit, paddock: str = "") -> Response:
    return _page(visit, paddock=paddock)


@pages.post("/plan/pins/{kind}")
def pin_by_form(visit: Visit, kind: Kind, form: Typed) -> Response:
    try:
        value = None
        if kind == "supplement":
            value = kilograms(text(form, "value"), "Supplement", visit.units)
        elif kind == "rotation":
            value = number(text(form, "value"), "Rotation")
        outcome = pin(visit, kind, Override(**_which(form), value=value))
    except InputError as error:
        return _page(visit, status_code=400, paddock="", failed=kind, typed=form, error=error)
    return done(visit, "plan", "Pinned. The plan now works around it.", outcome.notes)


@pages.post("/plan/pins/{kind}/clear")
def clear_by_form(visit: Visit, kind: Kind, form: Typed) -> Response:
    outcome = unpin(visit, kind, Which(**_which(form)))
    return done(visit, "plan", "That choice is the plan's again.", outcome.notes)


@api.get("/decisions")
def decisions(visit: Visit, on: On) -> Decisions:
    """The shut paddocks and the pins that are in force or still to come."""
    return visit.farm.decisions(on)


@api.post("/pins/{kind}")
def pin(visit: Visit, kind: Kind, what: Override) -> Outcome:
    """Override the plan."""
    return visit.farm.pin(kind, **dict(what))


@api.post("/pins/{kind}/clear")
def unpin(visit: Visit, kind: Kind, which: Which) -> Outcome:
    """Give a choice back to the plan."""
    return visit.farm.unpin(kind, **dict(which))


@api.post("/closures")
def shut(visit: Visit, closure: Closure) -> Outcome:
    """Keep stock out of a paddock."""
    return visit.farm.shut(**dict(closure))


@api.post("/closures/clear")
def reopen(visit: Visit, reopening: Reopening) -> Outcome:
    """Let stock back into a paddock."""
    return visit.farm.reopen(**dict(reopening))


def _which(form: Typed) -> dict[str, Any]:
    names = {name: text(form, name) or None for name in ("mob", "paddock")}
    return names | {"start": day(form, "start"), "end": day(form, "end")}


def _page(visit: FarmVisit, **more: Any) -> Response:
    mobs, pins = (
        [each.mob for each in present_mobs(visit, coming=True)],
        visit.farm.decisions().pins,
    )
    return page(visit, "pins.html", pins=pins, mobs=mobs, paddocks=paddock_names(visit), **more)
