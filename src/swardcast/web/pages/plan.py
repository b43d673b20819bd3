"""The grazing plan, trying other figures in it, and the plans that were issued."""

import datetime as dt
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from fastapi import Body, Query, Response
from fastapi.responses import RedirectResponse

from swardcast.advice.allocation import whole_days
from swardcast.advice.plan_results import Issued, Move, Plan, WhatIf
from swardcast.errors import InputError
from swardcast.report.plan_charts import closing_wedge, plan_chart
from swardcast.report.plan_page import plan_page
from swardcast.web import answers
from swardcast.web.access import Visit, api_router, page_router
from swardcast.web.answers import PLAN_DAYS
from swardcast.web.entry.shared import present_mobs
from swardcast.web.forms import On, Typed, kilograms, number, text
from swardcast.web.pages.charts import HALF, both_sizes
from swardcast.web.pages.papers import printable
from swardcast.web.patience import wait_for
from swardcast.web.showing import page

pages, api = page_router(), api_router()
routers = [pages, api]

WHAT_IF_DAYS = 14
LONGEST_STAY = dt.timedelta(60)
ByMob = Annotated[Sequence[str], Query(description="MOB=NUMBER, once for each mob.")]


@pages.get("/plan")
def plan_ahead(visit: Visit, days: int = PLAN_DAYS) -> Response:
    wait_for(visit.request, partial(answers.plan, visit.served, days))
    plan, status = answers.plan(visit.served, days), answers.status(visit.served)

    def charts() -> dict[str, Any]:
        return {
            "cover": both_sizes(partial(plan_chart, plan, None), 220, 240),
            "wedge": both_sizes(partial(closing_wedge, plan, status), 300, 300),
        }

    drawn = visit.served.kept(("plan's charts", days), charts)
    stays = visit.farm.records("grazings", since=plan.date - LONGEST_STAY, until=plan.date)
    recorded = {(s.values["mob"], s.about) for s in stays if s.values["date_out"] >= plan.date}
    shown: dict[str, Any] = {"charts": drawn, "recorded": recorded, "pin_end": _pin_end}
    return page(visit, "plan.html", plan=plan, days=days, **shown)


def _pin_end(move: Move) -> dt.date:
    """Return a pin's last day. Pins are of whole days, so two half-days must not count as two."""
    return move.date_in + dt.timedelta(whole_days(move.days) - 1)


@pages.get("/plan/what-if")
def what_if_page(visit: Visit, days: int = WHAT_IF_DAYS) -> Response:
    typed = visit.request.query_params
    mobs = present_mobs(visit, coming=True)
    shown: dict[str, Any] = {"mobs": mobs, "typed": typed, "days": days}
    try:
        head = {m.mob: number(v, m.mob) for m in mobs if (v := text(typed, f"head {m.mob}"))}
        fed = {
            m.mob: kilograms(v, m.mob, visit.units)
            for m in mobs
            if (v := text(typed, f"supplement {m.mob}"))
        }
        head = {m.mob: head[m.mob] for m in mobs if head.get(m.mob, m.head) != m.head}
        trial = visit.farm.what_if(days=days, head=head, supplement=fed) if head or fed else None
    except InputError as error:
        return page(visit, "what_if.html", status_code=400, trial=None, error=error, **shown)
    chart = trial and both_sizes(partial(plan_chart, trial.tried, trial.base), 220, 260, HALF)
    return page(visit, "what_if.html", trial=trial, chart=chart, **shown)


@pages.get("/plan/print")
def print_unissued(visit: Visit) -> Response:
    return printable(plan_page(answers.plan(visit.served)), visit.url("plan"))


@pages.post("/plan/issue")
def issue_and_print(visit: Visit, form: Typed) -> Response:
    kept = issue(visit, round(number(text(form, "days") or str(PLAN_DAYS), "Days")))
    return RedirectResponse(visit.url(f"plan/issued/{kept.date}/{kept.number}"), 303)


@pages.get("/plan/issued")
def issued_page(visit: Visit) -> Response:
    return page(visit, "issued.html", plans=issued_plans(visit))


@pages.get("/plan/issued/{date}/{number}")
def print_issued(visit: Visit, date: dt.date, number: int) -> Response:
    return printable(plan_page(issued_plan(visit, date, number)), visit.url("plan/issued"))


@api.get("/plan")
def plan(visit: Visit, on: On, days: int = PLAN_DAYS) -> Plan:
    """Where each mob goes for 7 to 28 days, what to bale, and what to feed."""
    return visit.farm.plan(on, days) if on else answers.plan(visit.served, days)


@api.get("/plan/what-if")
def what_if(
    visit: Visit, on: On, days: int = WHAT_IF_DAYS, head: ByMob = (), supplement: ByMob = ()
) -> WhatIf:
    """The plan beside one with other mob sizes or supplement. Nothing is stored."""
    heads, fed = (
        {name: number(value, name) for name, _, value in (each.rpartition("=") for each in pairs)}
        for pairs in (head, supplement)
    )
    return visit.farm.what_if(on, days, heads, fed)


@api.get("/plan/issued")
def issued_plans(visit: Visit) -> list[Issued]:
    """The plans that were issued, newest first."""
    return visit.farm.issued_plans()


@api.post("/plan/issued")
def issue(visit: Visit, days: Annotated[int, Body(embed=True)] = PLAN_DAYS) -> Issued:
    """Keep today's plan as it stands."""
    return visit.farm.issue_plan(days=days)


@api.get("/plan/issued/{date}/{number}")
def issued_plan(visit: Visit, date: dt.date, number: int) -> Plan:
    """A plan as it was issued."""
    return visit.farm.issued_plan(date, number)
