"""Pages, messages and errors, as responses.

Templates lie in web/templates and, as "entry/NAME", in web/entry/templates. Static files lie
likewise. The content policy allows no inline script or style.
"""

import hashlib
import os
import secrets
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined

from swardcast.report import budget_wording, formats, plan_wording, wording
from swardcast.web.access import FarmVisit, is_owner
from swardcast.web.words import without_commands

HERE = Path(__file__).parent
NOTICES_KEPT = 256


class Notice(NamedTuple):
    """What the next page says of a change that was made."""

    text: str
    notes: Sequence[str] = ()


@cache
def static_files() -> dict[str, Path]:
    """Return the files under /static/, by name."""
    folders = {"": HERE / "static", "entry/": HERE / "entry" / "static"}
    return {prefix + file.name: file for prefix, each in folders.items() for file in each.glob("*")}


@cache
def static_url(name: str) -> str:
    """Return an address that changes with the file, so that a phone can keep it for good."""
    return f"/static/{name}?v={hashlib.sha256(static_files()[name].read_bytes()).hexdigest()[:10]}"


templates = Environment(
    loader=ChoiceLoader(
        [
            FileSystemLoader(HERE / "templates"),
            PrefixLoader({"entry": FileSystemLoader(HERE / "entry" / "templates")}),
        ]
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals.update(
    static=static_url,
    formats=formats,
    wording=wording,
    words=plan_wording,
    budget_words=budget_wording,
)
_notices: OrderedDict[tuple[str, str], Notice] = OrderedDict()


def page(
    who: FarmVisit | Request, template: str, /, *, status_code: int = 200, **values: Any
) -> HTMLResponse:
    """Return a page. Its template also gets `visit` and, on a farm, `units` and `today`.

    A value named `error` is shown at the top, for a form that comes back with what was typed.
    """
    visit, request = (who, who.request) if isinstance(who, FarmVisit) else (None, who)
    if visit:
        values = {"units": visit.units, "today": visit.today} | values
    return rendered(request, visit, template, status_code, values)


def done(
    visit: FarmVisit, to: str, text: str, notes: Sequence[str] = (), /, **query: object
) -> RedirectResponse:
    """After a change, send the browser to one of the farm's pages, which says what was done."""
    key = secrets.token_urlsafe(8)
    _notices[visit.served.slug, key] = Notice(text, [for_visitor(visit.request, n) for n in notes])
    if len(_notices) > NOTICES_KEPT:
        _notices.popitem(last=False)
    return RedirectResponse(visit.url(to, **query, done=key), 303)


def problem(request: Request, message: str, status_code: int) -> Response:
    """Return an error as a page or, under /api/, as {"error": message}."""
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": for_visitor(request, message)}, status_code)
    visit = getattr(request.state, "visit", None)
    return rendered(request, visit, "problem.html", status_code, {"error": message})


def for_visitor(request: Request, message: str) -> str:
    """Return a message in the pages' terms. Only the owner is shown this computer's folders."""
    message = without_commands(message)
    visit = getattr(request.state, "visit", None)
    if visit and visit.role == "owner":
        return message
    for served in [visit.served] if visit else request.app.state.farms:
        message = message.replace(f"{served.path}{os.sep}", "")
        message = message.replace(str(served.path), served.path.name)
    return message


def rendered(
    request: Request, visit: FarmVisit | None, template: str, status: int, values: dict[str, Any]
) -> HTMLResponse:
    """Return a page that needs nothing from the farm's files."""
    key = visit.served.slug if visit else "", request.query_params.get("done", "")
    error = values.pop("error", None)
    text = templates.get_template(template).render(
        visit=visit,
        owner=status < 400 and is_owner(request) if visit is None else visit.role == "owner",
        notice=_notices.get(key),
        error=error and for_visitor(request, str(error)),
        **values,
    )
    return HTMLResponse(text, status)
