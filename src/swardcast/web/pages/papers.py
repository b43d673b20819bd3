"""What leaves the app: the printable page, and the export."""

import io
import re
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import Response
from fastapi.responses import HTMLResponse

from swardcast.api.export import write_export
from swardcast.api.report import report_page
from swardcast.web.access import Visit, api_router, page_router
from swardcast.web.guard import HEADERS
from swardcast.web.showing import templates

pages, api = page_router(), api_router()
routers = [pages, api]

_POLICY = "Content-Security-Policy"


def printable(document: str, back: str) -> Response:
    """Return a page that was made to stand alone, under buttons to print it and to go back."""
    bar = templates.get_template("print_bar.html").render(back=back)
    # Its own policy would bar the buttons' script.
    document = re.sub(f'<meta http-equiv="{_POLICY}"[^>]*>', "", document, count=1)
    document = re.sub("<body[^>]*>", lambda opening: opening[0] + bar, document, count=1)
    policy = f"{HEADERS[_POLICY]}; style-src 'self' 'unsafe-inline'"
    return HTMLResponse(document, headers={_POLICY: policy})


@pages.get("/report")
def report(visit: Visit) -> Response:
    document = visit.served.kept("report", lambda: report_page(visit.folder, visit.today))
    return printable(document, visit.url())


@api.get("/export", response_class=Response, responses={200: {"content": {"application/zip": {}}}})
def export(visit: Visit) -> Response:
    """Every record as CSV, in one zip file."""
    packed = io.BytesIO()
    with TemporaryDirectory() as folder, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as zip_:
        write_export(visit.folder, Path(folder))
        for file in sorted(Path(folder).iterdir()):
            zip_.write(file, file.name)
    name = f'attachment; filename="{visit.served.slug}-{visit.today}.zip"'
    return Response(packed.getvalue(), 200, {"Content-Disposition": name}, "application/zip")
