"""A farm's imagery: importing it, fetching it, and the events that it shows.

`status` imports this module, so each call loads its libraries only once it has work to do.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from os import fspath
from typing import TYPE_CHECKING

from swardcast.api.attachments import sweep
from swardcast.api.files import File, as_paths
from swardcast.api.imagery_series import FarmImagery
from swardcast.api.outcome import Outcome
from swardcast.drafts import move, replacing, scratch_folder
from swardcast.errors import InputError
from swardcast.farm.days import Day, as_day
from swardcast.farm.folder import FarmFolder
from swardcast.farm.records import Image, ProbableEvent
from swardcast.farm.store import Tally

if TYPE_CHECKING:
    from swardcast.satellite.grid import Block
    from swardcast.traffic import Traffic

NO_MAP = "Imagery needs a map of the paddocks. Add one with `swardcast add FARM paddocks MAP`."
UNFINISHED = "unfinished.json"


@dataclass(frozen=True)
class ImageryOutcome(Outcome):
    """Counts of images. `failures` repeats the notes that tell of a service failing."""

    failures: list[str] = field(default_factory=list)
    last_usable: date | None = None


def add_imagery(
    folder: FarmFolder,
    sources: File | Iterable[File],
    *,
    on: Day | None = None,
    dem: File | None = None,
    orbit: File | None = None,
    offset: float | None = None,
    bands: str | Sequence[str] = (),
) -> ImageryOutcome:
    """Import SAFE products, GeoTIFFs and NetCDF cubes, or folders of them: all, or none.

    Parameters
    ----------
    on : date or text, optional
        The date of files that have none.
    dem, orbit : path, optional
        Ground heights and a precise orbit, for raw Sentinel-1 products.
    offset : float, optional
        What to add to reflectance, 0 or -0.1, where neither the files nor their pixels tell.
    bands : text or list of text, optional
        The bands of GeoTIFFs that do not name them, in order, like "B02,B03,B04,B08".
    """
    from swardcast.farm.clock import farm_zone
    from swardcast.satellite.files.chips import Request
    from swardcast.satellite.files.importing import read_files

    paths = as_paths(sources)
    if not paths:
        raise InputError("No imagery was named. Give files or folders.")
    if not (land := _land(FarmImagery(folder))):
        raise InputError(NO_MAP)
    request = Request(
        land,
        farm_zone(folder.settings),
        None if on is None else as_day(on),
        bands.split(",") if isinstance(bands, str) and bands else bands,
        None if dem is None else fspath(dem),
        None if orbit is None else fspath(orbit),
    )
    with scratch_folder(folder.path) as scratch:
        images, notes = read_files(paths, request, scratch, offset=offset)
        folder.imagery.mkdir(exist_ok=True)
        for name in {image.file for image in images}:
            move(scratch / name, folder.imagery / name)
    with folder.store.change(f"add imagery {' '.join(path.name for path in paths)}") as change:
        # A copy of a file under another name is the same image.
        stored = {(image.file, image.offset) for image in change.read(Image)}
        fresh = {(image.file, image.offset): image for image in images}
        new = [image for key, image in fresh.items() if key not in stored]
        tally = change.put(new) + Tally(unchanged=len(images) - len(new))
    sweep(folder)
    outcome = _outcome(folder, tally, notes)
    if outcome.last_usable:
        calibrate(folder)
    return outcome


def update_imagery(
    folder: FarmFolder,
    *,
    start: date | None = None,
    end: date | None = None,
    traffic: "Traffic | None" = None,
) -> ImageryOutcome:
    """Fetch the images that the farm lacks. A service that is down gives a note, not an error.

    By default the search goes back `imagery.first_days`, or to the last image fetched if that is
    older, and takes in the dates that an earlier update left unfinished.
    """
    from swardcast.farm.clock import farm_today, farm_zone

    sweep(folder)
    settings, farm = folder.settings.imagery, FarmImagery(folder)
    if not settings.enabled:
        return ImageryOutcome("imagery", notes=["Fetching imagery is switched off in farm.toml."])
    try:
        land = _land(farm)
    except InputError as error:
        return ImageryOutcome("imagery", notes=[str(error)])
    if not land:
        return ImageryOutcome("imagery", notes=[NO_MAP])
    from swardcast.satellite.cube import FROM_FILE
    from swardcast.satellite.fetch import Fetcher

    today = farm_today(folder.settings)
    last = min(end or today, today)
    fetched = [image.date for image in farm.images if image.provider != FROM_FILE]
    first = start or min(last - timedelta(days=settings.first_days), max(fetched, default=last))
    asked = [first, last] if first <= last else []
    # The dates are written down first, so that an update that is killed is taken up again.
    left = _unfinished(folder)
    _keep_unfinished(folder, left + asked)
    if left and not start and not end:
        asked, left = [min(left + asked), last], []

    fetcher = Fetcher(folder.imagery, settings, farm_zone(folder.settings), traffic=traffic)
    tally = Tally()
    set_aside: Counter[str] = Counter()
    wanted = [(block, asked[0], asked[1]) for block in land if asked]
    for images in fetcher.fetch(wanted, farm.images):
        with folder.store.change("update imagery", by_user=False) as change:
            change.put(images)
        tally += Tally(added=any(image.file for image in images))
        set_aside.update(image.problem for image in images if image.problem)
    report = fetcher.report
    _keep_unfinished(folder, left + report.failed)
    notes = [f"Set aside {count} of the items: {why}." for why, count in sorted(set_aside.items())]
    return _outcome(folder, tally + Tally(unchanged=report.unchanged), notes, report.notes)


def calibrate(folder: FarmFolder) -> None:
    """Run the twin up to the farm's last image, so that the next `status` finds the work done."""
    from swardcast.api.view import view

    view(folder, FarmImagery(folder).images[-1].date)


def probable_events(folder: FarmFolder, on: date) -> list[ProbableEvent]:
    """Return the cuts and grazings that images dated up to `on` show."""
    if not folder.imagery.is_dir():
        return []
    return [event for event in FarmImagery(folder).events() if event.date <= on]


def _land(farm: FarmImagery) -> "list[Block]":
    """Return the blocks of all land that the farm has ever mapped."""
    outlines = {row.outline for rows in farm.book.shapes.values() for row in rows if row.outline}
    if not outlines:
        return []
    import shapely

    from swardcast.satellite.grid import blocks

    return blocks(shapely.from_geojson(sorted(outlines)))


def _unfinished(folder: FarmFolder) -> list[date]:
    with suppress(OSError, ValueError, TypeError):
        days = json.loads((folder.imagery / UNFINISHED).read_text(encoding="utf-8"))
        return [date.fromisoformat(day) for day in days]
    return []


def _keep_unfinished(folder: FarmFolder, days: list[date]) -> None:
    span = [min(days), max(days)] if days else []
    with replacing(folder.imagery / UNFINISHED) as draft:
        draft.write_text(json.dumps(span, default=str), encoding="utf-8")


def _outcome(
    folder: FarmFolder, tally: Tally, notes: list[str], failures: Sequence[str] = ()
) -> ImageryOutcome:
    """Measure the paddocks now, so that the next `status` finds the work done."""
    farm = FarmImagery(folder)
    series = farm.series()
    farm.events()
    usable = series["date"][(series["sensor"] == "optical") & (series["fault"] == "")]
    last, latest = None, "There is no usable image yet."
    if len(usable):
        last = usable.max().date()
        count = (usable == usable.max()).sum()
        latest = (
            f"The last usable image is of {last}, and shows {count} of "
            f"{len(farm.book.on(last))} paddocks."
        )
    notes = [*failures, *notes, latest]
    if farm.lost:
        notes.insert(
            0,
            f"{folder.imagery} lacks {len(farm.lost)} of its files, dated from "
            f"{farm.lost[0].date} to {farm.lost[-1].date}. Restore, add or fetch them again.",
        )
    counts = tally.added, tally.replaced, tally.unchanged
    return ImageryOutcome("imagery", *counts, notes, list(failures), last)
