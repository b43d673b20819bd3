"""Imagery as tables and pictures."""

from datetime import date
from os import PathLike
from pathlib import Path

import pandas as pd

from swardcast.api.imagery_series import FarmImagery, image_list
from swardcast.errors import InputError
from swardcast.farm.days import Day, as_day
from swardcast.farm.folder import FarmFolder
from swardcast.farm.paddocks import name_order
from swardcast.progress import track
from swardcast.satellite.bands import OPTICAL
from swardcast.satellite.credit import credit_of
from swardcast.satellite.means_table import table_events
from swardcast.satellite.series import VALUES

__all__ = ["image_list", "paddock_series", "pictures", "table_events"]


def paddock_series(
    folder: FarmFolder, *, on: Day | None = None, faults: bool = False, masked: bool = True
) -> pd.DataFrame:
    """Return each paddock's means and spreads for every pass that showed it, up to a day.

    Parameters
    ----------
    faults : bool
        Also list the passes that could not be used, with the reason and no values.
    masked : bool
        If false, average every pixel whose centre is in the paddock, cloud and all.
    """
    farm, day = _farm(folder), as_day(on) if on else date.max
    series = _until(farm.series(masked=masked), day)
    if not faults:
        series = series[series["fault"] == ""].drop(columns="fault")
    names = _names(farm, series["paddock_id"], day)
    place = {key: at for at, key in enumerate(names)}
    series = series.sort_values("paddock_id", key=lambda ids: ids.map(place), kind="stable")
    series.insert(0, "paddock", series.pop("paddock_id").map(names))
    absent = [name for name in VALUES if series[name].isna().all()]
    numbers = [name for name in ("pixels", "clear_share", *VALUES) if name not in absent]
    series = series.drop(columns=absent).astype(dict.fromkeys(numbers, float))
    return series.round(dict.fromkeys(numbers, 5) | {"pixels": 1}).reset_index(drop=True)


def pictures(
    folder: FarmFolder,
    output: str | PathLike[str],
    *,
    start: Day | None = None,
    on: Day | None = None,
) -> list[Path]:
    """Draw each date with a usable paddock, and each paddock's series. Return the PNG files."""
    from swardcast.report.imagery import scene_figure
    from swardcast.report.pictures import save
    from swardcast.report.series_pictures import DRAWN, series_drawer

    farm = _farm(folder)
    first, last = as_day(start) if start else date.min, as_day(on) if on else date.max
    series = _until(farm.series(), last)
    series = series[series["date"].dt.date >= first]
    optical = series[series["sensor"] == OPTICAL]
    usable = set(optical["date"][optical["fault"] == ""].dt.date)
    passes = [each for each in farm.cube.passes if each.sensor == OPTICAL and each.date in usable]
    if series.empty:
        raise InputError("The farm has no image on those dates. Choose others, or fetch them.")
    Path(output).mkdir(parents=True, exist_ok=True)
    files = []
    for overpass in track(passes, "Drawing dates", total=len(passes)):
        rows = optical[optical["date"].dt.date == overpass.date]
        faults = dict(zip(rows["paddock_id"], rows["fault"], strict=True))
        files.append(Path(output, f"{overpass.date}.png"))
        paddocks = farm.book.on(overpass.date)
        save(scene_figure(farm.cube, overpass, paddocks, faults), files[-1])
    names = _names(farm, series["paddock_id"], last)
    events = [event for event in farm.events() if first <= event.date <= last]
    draw = series_drawer(credit_of(image for image in farm.images if first <= image.date <= last))
    rows_of, taken = series[DRAWN].groupby(series["paddock_id"]), set()
    for key, name in track(names.items(), "Drawing paddocks", total=len(names)):
        safe = "".join(letter if letter.isalnum() else "-" for letter in name)[:60]
        safe += f"-{key}" * (safe.casefold() in taken)
        taken.add(safe.casefold())
        files.append(Path(output, f"paddock-{safe}.png"))
        own = [event for event in events if event.paddock_id == key]
        draw(files[-1], name, rows_of.get_group(key), own)
    return files


def _farm(folder: FarmFolder) -> FarmImagery:
    farm = FarmImagery(folder)
    if not farm.images:
        raise InputError(
            f"{folder.path} has no imagery. Fetch it with `swardcast update`, or import it with "
            "`swardcast add FARM imagery`."
        )
    return farm


def _until(series: pd.DataFrame, day: date) -> pd.DataFrame:
    return series[series["date"].dt.date <= day]


def _names(farm: FarmImagery, ids: pd.Series, day: date) -> dict[str, str]:
    """Return each paddock's name on a day, in order of name."""
    names = {key: farm.book.describe(key, day).name for key in ids.unique()}
    return dict(sorted(names.items(), key=lambda pair: (name_order(pair[1]), pair[0])))
