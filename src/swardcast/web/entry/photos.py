"""Photos: sending them from a phone, placing those without tags, and seeing what was counted."""

from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode

from fastapi import File, Form, HTTPException, Query, Response, UploadFile
from fastapi.responses import FileResponse
from pydantic import BaseModel, BeforeValidator

from swardcast import extras
from swardcast.api import photo_records, uploads
from swardcast.errors import InputError
from swardcast.farm.units import CM_PER_INCH
from swardcast.report.formats import counted
from swardcast.web.access import FarmVisit, Visit, api_router, page_router
from swardcast.web.entry.shared import Editor, paddock_names
from swardcast.web.guard import MAX_PHOTOS_MB
from swardcast.web.showing import done, page

if TYPE_CHECKING:
    from swardcast.api.photo_farm import Added

MOST_SHOWN = 30
# Above the grass. [m]
CAMERA_HEIGHTS = {"": "Knee height", "0.9": "Waist height", "1.3": "Chest height"}

Number = Annotated[float | None, BeforeValidator(lambda typed: None if typed == "" else typed)]

pages, api = page_router(), api_router()


class Choices(BaseModel):
    """What the sender says of the photos. `sward_height` is in the farm's centimetres or inches."""

    paddock: str = ""
    date: str = ""
    camera_height_m: Number = None
    sward_height: Number = None


class Sent(Choices):
    files: list[UploadFile]


class Picked(Choices):
    """Kept files by their numbers: those that need a paddock or a day, and those now ticked."""

    no_paddock: list[int] = []
    no_day: list[int] = []
    ticked: list[int] = []


@pages.get("/photos")
def photos_page(visit: Visit, paddock: str | None = None, undo: int | None = None) -> Response:
    return page(
        visit,
        "entry/photos.html",
        paddock=paddock,
        photos=photo_records.shown(visit.folder, paddock=paddock, change=undo, most=MOST_SHOWN),
    )


@pages.get("/photos/new")
def new_page(visit: Editor, paddock: str = "") -> Response:
    return page(
        visit,
        "entry/photos_new.html",
        paddocks=paddock_names(visit),
        paddock=paddock,
        camera_heights=CAMERA_HEIGHTS,
        learned=extras.installed("neural"),
        most_mb=MAX_PHOTOS_MB,
        most_files=uploads.MAX_FILES,
    )


@pages.post("/photos/new")
def receive(visit: Editor, sent: Annotated[Sent, File()]) -> Response:
    upload = _keep(visit, sent.files)
    choices = Picked(**sent.model_dump(exclude={"files"}))
    return _next_page(visit, upload, choices, _add(visit, upload, choices, None))


@pages.get("/photos/waiting/{upload}")
def waiting_page(visit: Editor, upload: str, picked: Annotated[Picked, Query()]) -> Response:
    return _waiting_page(visit, upload, picked)


@pages.post("/photos/waiting/{upload}")
def place(visit: Editor, upload: str, picked: Annotated[Picked, Form()]) -> Response:
    ticked = set(picked.ticked)
    # An answer that none of the ticked photos asked for must not overrule their tags.
    askers = {"paddock": picked.no_paddock, "date": picked.no_day}
    unasked = {name: "" for name, numbers in askers.items() if numbers and not ticked & {*numbers}}
    asked = picked.model_copy(update=unasked)
    try:
        if not ticked:
            raise InputError("Tick the photos that were taken in one paddock on one day.")
        added = _add(visit, upload, asked, sorted(ticked))
    except InputError as error:
        return _waiting_page(visit, upload, picked, error)
    return _next_page(visit, upload, picked, added)


@pages.get("/photos/waiting/{upload}/{number}")
def waiting_picture(visit: Editor, upload: str, number: int) -> Response:
    from swardcast.api.photo_uploads import thumbnail

    return Response(thumbnail(visit.folder, upload, number), media_type="image/jpeg")


@pages.get("/photos/pictures/{name}")
def picture(visit: Visit, name: str) -> Response:
    if not (path := photo_records.picture_path(visit.folder, name)):
        raise HTTPException(404)
    kept = {"Cache-Control": "private, max-age=3600"}
    return FileResponse(path, media_type="image/jpeg", headers=kept)


@pages.post("/photos/{photo_id}/remove")
def remove(visit: Editor, photo_id: str, paddock: Annotated[str, Form()] = "") -> Response:
    change = photo_records.remove_photo(visit.folder, photo_id)
    return done(visit, "photos", "The photo was removed.", undo=change, paddock=paddock or None)


@api.get("/photos")
def get_photos(visit: Visit, on: str | None = None) -> list[dict[str, Any]]:
    """What each photo showed, in kg DM/ha to ground and before calibration."""
    return visit.farm.photos(on)


@api.post("/photos")
def post_photos(visit: Editor, sent: Annotated[Sent, File()]) -> dict[str, Any]:
    """Read and store photos. `waiting` counts from 0 those that need a `paddock` or a `date`."""
    from swardcast.api.photo_uploads import discard

    upload = _keep(visit, sent.files)
    try:
        saved, waiting = _add(visit, upload, sent, None)
    finally:
        discard(visit.folder, upload)
    return vars(saved) | {"waiting": [each._asdict() for each in waiting]}


@api.delete("/photos/{photo_id}")
def delete_photo(visit: Editor, photo_id: str) -> dict[str, int]:
    """Take one photo out."""
    return {"change": photo_records.remove_photo(visit.folder, photo_id)}


def _keep(visit: FarmVisit, files: list[UploadFile]) -> str:
    return uploads.keep(visit.folder, [(each.filename or "photo", each.file) for each in files])


def _add(visit: FarmVisit, upload: str, choices: Choices, numbers: list[int] | None) -> "Added":
    from swardcast.api.photo_uploads import add_upload

    height = choices.sward_height
    return add_upload(
        visit.folder,
        upload,
        numbers,
        on=choices.date or None,
        paddock=choices.paddock or None,
        camera_height_m=choices.camera_height_m,
        sward_height_cm=height * CM_PER_INCH if height and visit.units.imperial else height,
    )


def _next_page(visit: FarmVisit, upload: str, picked: Picked, added: "Added") -> Response:
    """Go to the photos that were stored or, while some have no place, to the question."""
    from swardcast.api.photo_uploads import discard

    saved, waiting = added
    said = f"Stored: {counted(saved.added + saved.replaced, 'photo')}."
    said = said if saved.change else "No photo was stored" + (" yet." if waiting else ".")
    said += f" Copies count once: {saved.unchanged} left out." if saved.unchanged else ""
    no_paddock, no_day = ({*each} - {*picked.ticked} for each in (picked.no_paddock, picked.no_day))
    no_paddock |= {each.number for each in waiting if each.needs_paddock}
    no_day |= {each.number for each in waiting if each.needs_day}
    if not no_paddock | no_day:
        discard(visit.folder, upload)
        return done(visit, "photos", said, saved.notes, undo=saved.change)
    reply = done(visit, f"photos/waiting/{upload}", said, saved.notes, undo=saved.change)
    kept = picked.model_dump(exclude_defaults=True, exclude={"ticked"})
    kept |= {"no_paddock": sorted(no_paddock), "no_day": sorted(no_day)}
    if no_paddock:
        kept.pop("paddock", None)  # the next photos are likely of the same day, but not paddock
    reply.headers["location"] += f"&{urlencode(kept, doseq=True)}"
    return reply


def _waiting_page(
    visit: FarmVisit, upload: str, picked: Picked, error: InputError | None = None
) -> Response:
    from swardcast.api.photo_uploads import kept_files

    numbers = sorted({*picked.no_paddock, *picked.no_day})
    files = kept_files(visit.folder, upload, numbers)
    return page(
        visit,
        "entry/photos_waiting.html",
        status_code=400 if error else 200,
        error=error,
        address=visit.url(f"photos/waiting/{upload}"),
        names={number: file.name for number, file in zip(numbers, files, strict=True)},
        picked=picked,
        paddocks=paddock_names(visit),
    )
