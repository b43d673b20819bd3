"""Today: short, right or long. Also the score, and the menu of everything else."""

from functools import partial

from fastapi import Response
from markupsafe import Markup

from swardcast.advice.results import Forecast, Score, Status
from swardcast.api import report
from swardcast.report.cover_map import cover_map
from swardcast.report.trends import growth_chart, outlook_chart
from swardcast.report.wedge import wedge_chart
from swardcast.web import answers
from swardcast.web.access import Visit, api_router, page_router, visible_farms
from swardcast.web.farms import ServedFarm
from swardcast.web.forms import On
from swardcast.web.pages.charts import HALF, both_sizes
from swardcast.web.patience import wait_for
from swardcast.web.showing import page

pages, api = page_router(), api_router()
routers = [pages, api]


@pages.get("/")
def today(visit: Visit) -> Response:
    served = visit.served
    wait_for(visit.request, partial(answers.forecast, served))
    state = served.state.read()
    return page(
        visit,
        "today.html",
        status=answers.status(served),
        forecast=answers.forecast(served),
        charts=served.kept("today's charts", partial(_charts, served)),
        state=state,
        ask=visit.role == "owner" and state.may_fetch is None and bool(visit.settings.location),
    )


def _charts(served: ServedFarm) -> dict[str, Markup]:
    status, forecast = answers.status(served), answers.forecast(served)
    charts = {
        "wedge": both_sizes(partial(wedge_chart, status), 320, 340),
        "growth": both_sizes(partial(growth_chart, status, forecast), 210, 220, HALF),
        "outlook": both_sizes(partial(outlook_chart, status, forecast), 210, 220, HALF),
    }
    outlines = report.outlines(served.farm.folder, status.date)
    if any(row.name in outlines for row in status.paddock_rows):
        charts["map"] = both_sizes(partial(cover_map, status, outlines), 400, 560, HALF)
    return charts


@pages.get("/score")
def score_page(visit: Visit) -> Response:
    wait_for(visit.request, partial(answers.score_summary, visit.served))
    return page(visit, "score.html", score=answers.score_summary(visit.served))


@pages.get("/more")
def more(visit: Visit) -> Response:
    several = len(visible_farms(visit.request)) > 1
    can_add = visit.role == "owner" and visit.request.app.state.farms.can_add
    return page(visit, "more.html", several=several, can_add=can_add)


@api.get("/status")
def status(visit: Visit, on: On) -> Status:
    """Covers with ranges, the wedge, and growth against demand."""
    return visit.farm.status(on) if on else answers.status(visit.served)


@api.get("/forecast")
def forecast(visit: Visit, on: On, days: int = 14) -> Forecast:
    """Growth and cover over the days ahead."""
    return visit.farm.forecast(on, days)


@api.get("/score")
def score(visit: Visit, on: On) -> Score:
    """Each past reading against the estimate made before it."""
    return visit.farm.score(on)
