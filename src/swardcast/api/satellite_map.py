"""Mapping a farm's paddocks or a region's parcels, pixel by pixel."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import rasterio
import shapely
from threadpoolctl import threadpool_limits

from swardcast.api.files import File, check_outputs, write_frame
from swardcast.api.imagery_series import FarmImagery
from swardcast.api.satellite_models import load
from swardcast.api.satellite_points import irrigated
from swardcast.api.satellite_sources import Sources, Supplier, recorded_weather
from swardcast.drafts import scratch_folder
from swardcast.errors import InputError
from swardcast.farm.days import Day, as_day
from swardcast.farm.folder import FarmFolder
from swardcast.farm.imagery_settings import ImagerySettings
from swardcast.farm.maps import MapOptions
from swardcast.farm.records import Irrigation
from swardcast.farm.sheets.bases import IN_WORDS
from swardcast.satellite import companions
from swardcast.satellite.bands import BANDS, OPTICAL
from swardcast.satellite.credit import credit_of
from swardcast.satellite.mapping import raster
from swardcast.satellite.mapping.chunks import Predictor, Survey, mapped_chunks
from swardcast.satellite.mapping.parcels import Layout, read_parcels
from swardcast.satellite.models.columns import label
from swardcast.satellite.models.method import Columns, Prediction
from swardcast.satellite.models.prior import RANKS_ONLY, is_named
from swardcast.satellite.models.samples import RADAR
from swardcast.satellite.models.trained import Trained
from swardcast.satellite.screening import MEMORY_DAYS
from swardcast.satellite.shelf import Shelf
from swardcast.weather.record import Record
from swardcast.workers import check_workers

FARM_MODEL = "farm"
DAYS, MOST_DAYS = 30, 366
CHUNK, CHUNKS = 512, range(16, 2049)
# A region's imagery is fetched and kept in squares of about this many pixels a side.
KEPT_PIXELS = 1024
OF_PARCELS = ("irrigated", "latitude")


@dataclass(frozen=True)
class Mapped:
    """The files of a map, what its values are, the images used, each parcel's row, and notes."""

    raster: Path
    picture: Path
    table: Path
    target: str
    on: date
    image_dates: tuple[date, ...]
    parcels: pd.DataFrame
    notes: tuple[str, ...]


class _Chosen(NamedTuple):
    """A model, with the `inputs` that it takes. One that is `lenient` can do without some."""

    model: Predictor
    target: str
    inputs: Sequence[str] = ()
    sites: Sequence[str] = ()
    lenient: bool = True
    caveat: str = ""
    radar_kind: str | None = None


class _OnBasis(NamedTuple):
    """A model of cover to ground level, restated on a farm's basis."""

    model: Predictor
    offset: float

    def predict(self, columns: Columns) -> Prediction:
        return Prediction(*(values - self.offset for values in self.model.predict(columns)))


class _Land(NamedTuple):
    """Parcels with their `name`, `irrigated`, `latitude` and place in `weather`, and imagery."""

    parcels: pd.DataFrame
    layout: Layout
    shelf: Shelf
    settings: ImagerySettings
    weather: list[Record]
    doubts: dict[date, dict[int, str]]


def make_map(
    model: File | Trained,
    parcels: File,
    *,
    on: Day | None = None,
    output: File | None = None,
    days: int = DAYS,
    site: str | None = None,
    sources: Sources | None = None,
    choice: MapOptions | None = None,
    chunk: int = CHUNK,
    threads: int | None = None,
    scheduler: str | None = None,
) -> Mapped:
    """Map each parcel from its latest usable image up to a day.

    Parameters
    ----------
    model : path, Trained, "prior" or "farm"
        "farm" is a farm's own calibration on its walks.
    parcels : path
        A farm's folder, or a map file, of which `choice` picks layers and outlines.
    output : path, optional
        The GeoTIFF, by default map-DATE.tif. NAME.png and NAME-parcels.csv go beside it.
    days : int
        How old an image may be.
    site : str, optional
        The model's name for this land, if it was trained here. Default: a farm's name.
    chunk : int
        The pixels along the side of a piece of work. It changes no value.
    """
    sources, notes = sources or Sources(), list[str]()
    check_workers(threads, scheduler)
    if not 0 <= days <= MOST_DAYS:
        raise InputError(f"--days must be from 0 to {MOST_DAYS}, not {days}.")
    if chunk not in CHUNKS:
        raise InputError(f"--chunk must be from {CHUNKS[0]} to {CHUNKS[-1]} pixels, not {chunk}.")
    folder = FarmFolder.existing(Path(parcels)) if Path(parcels).is_dir() else None
    day = folder.day(on) if folder else as_day(on)
    first, path = day - timedelta(days), Path(output or f"map-{day}.tif")
    if path.suffix.lower() not in (".tif", ".tiff"):
        raise InputError(f"{path} is to be a GeoTIFF. End its name with .tif.")
    files = path, path.with_suffix(".png"), path.with_name(f"{path.stem}-parcels.csv")
    check_outputs([model, parcels, sources.weather, *sources.files], *files)
    chosen = _model(model, folder, day)
    site = _site(chosen, site, folder, notes)

    with rasterio.Env(GDAL_CACHEMAX=raster.GDAL_CACHE_BYTES):
        if folder:
            if choice and any(choice):
                raise InputError(
                    f"{parcels} is a farm, and is mapped whole. Leave out the options."
                )
            land = _farm(folder, sources, first, day, notes)
        else:
            supplier = Supplier(sources, path, notes)
            found = read_parcels(Path(parcels), choice or MapOptions(), notes)
            land = _region(found, supplier, chosen, first, day)
        survey = _survey(chosen, land, site, first, day, notes)
        with scratch_folder(path.parent) as scratch:
            draft = scratch / "draft.tif"
            with threadpool_limits(1), raster.with_room(path):
                results = mapped_chunks(
                    survey, chosen.model, chunk, threads=threads, scheduler=scheduler
                )
                table, dates = raster.assemble(draft, land.layout, results)
            if not dates:
                raise InputError(
                    f"No parcel has a clear image from {first} to {day} "
                    f"({table['fault'].mode()[0]}). Look further back with --days."
                )
            tags = {"TARGET": chosen.target, "ON": day, "IMAGE_DATES": " ".join(map(str, dates))}
            raster.publish(draft, path, {name: str(value) for name, value in tags.items()})
        table.insert(0, "name", land.parcels["name"])
        table = _with_notes(table, survey.radar, notes)
        write_frame(files[2], table)
        from swardcast.report.pictures import save
        from swardcast.report.satellite_map import map_figure

        outlines = land.parcels["outline"].to_numpy()
        credit = credit_of(image for image in land.shelf.images if image.date in dates)
        said = [chosen.caveat, credit]
        save(map_figure(path, land.layout, outlines, table, chosen.target, dates, said), files[1])
    notes += [f"{chosen.caveat}."] * bool(chosen.caveat)
    return Mapped(*files, chosen.target, day, tuple(dates), table, tuple(dict.fromkeys(notes)))


def _model(model: File | Trained, folder: FarmFolder | None, day: date) -> _Chosen:
    if str(model) == FARM_MODEL and not Path(FARM_MODEL).is_file():
        from swardcast.api.satellite_farm import farm_model

        if folder is None:
            raise InputError('The model "farm" needs a farm. Give a file from train, or prior.')
        own, cover = farm_model(folder, day), folder.settings.cover
        return _Chosen(
            _OnBasis(own, cover.basis_offset),
            f"Cover, kg DM/ha {IN_WORDS[cover.basis]}",
            caveat="" if own.calibrated else f"Too few walks have met an image. {RANKS_ONLY}",
        )
    trained = model if isinstance(model, Trained) else load(model)
    card, shipped = trained.card, is_named(model)
    return _Chosen(
        trained.model,
        card["target"],
        list(card["inputs"]),
        () if shipped else card["data"].get("sites", ()),
        card["method"] == "default",
        f"This is the shipped prior. {RANKS_ONLY}" * shipped,
        card["data"].get("radar"),
    )


def _site(chosen: _Chosen, given: str | None, folder: FarmFolder | None, notes: list[str]) -> str:
    """Return the land's name among the model's sites, or "" if it is new to the model."""
    site = given or (folder.name if folder else "")
    if site and label(site) in map(label, chosen.sites):
        return site
    known = ", ".join(filter(None, chosen.sites[:10]))
    if given:
        raise InputError(f'The model has no site "{given}". It knows: {known or "none"}.')
    if known and chosen.lenient:
        notes.append(
            f"This land counts as a new site. If it is one of {known}, say so with --site."
        )
    return ""


def _located(parcels: pd.DataFrame) -> tuple[pd.DataFrame, Layout]:
    outlines = parcels["outline"].to_numpy()
    west, south, east, north = shapely.bounds(outlines).T
    middles = {"latitude": (south + north) / 2, "longitude": (west + east) / 2}
    return parcels.assign(**middles, weather=0), Layout.of(outlines)


def _farm(folder: FarmFolder, sources: Sources, first: date, day: date, notes: list[str]) -> _Land:
    sources.refuse_for_a_farm(folder.path)
    farm = FarmImagery(folder)
    paddocks = farm.book.on(day)
    if unmapped := [paddock.name for paddock in paddocks if not paddock.outline]:
        notes.append(f"These paddocks have no outline: {', '.join(unmapped[:20])}.")
    paddocks = [paddock for paddock in paddocks if paddock.outline]
    if not paddocks or not farm.images:
        raise InputError(
            f"{folder.path} needs a map and imagery. Add them with `swardcast add FARM paddocks` "
            "and `swardcast update`."
        )
    with folder.store.snapshot() as snapshot:
        watered = snapshot.read(Irrigation, until=day)
    parcels = pd.DataFrame(
        {
            "name": [paddock.name for paddock in paddocks],
            "outline": shapely.from_geojson([paddock.outline for paddock in paddocks]),
            "irrigated": irrigated(watered, [(paddock.id, day) for paddock in paddocks]),
        }
    )
    shelf = Shelf(folder.imagery, farm.images).between(first - timedelta(MEMORY_DAYS), day)
    weather = sources.given_weather(notes) or recorded_weather(folder, day, [])
    settings, place = folder.settings.imagery, {each.id: at for at, each in enumerate(paddocks)}
    doubts: dict[date, dict[int, str]] = {}
    series = farm.series()
    # Their pixels were clear enough, so the other paddocks or earlier images condemned them.
    doubted = (series["fault"] != "") & (series["clear_share"] >= settings.min_clear_share)
    for taken, key, fault in series.loc[doubted, ["date", "paddock_id", "fault"]].to_numpy():
        if key in place and taken.date() >= first:
            doubts.setdefault(taken.date(), {})[place[key]] = fault
    return _Land(*_located(parcels), shelf, settings, [weather], doubts)


def _region(
    found: pd.DataFrame, supplier: Supplier, chosen: _Chosen, first: date, day: date
) -> _Land:
    parcels, layout = _located(found)
    weather = [Record([])]
    if set(chosen.inputs) & set(companions.WEATHER):
        weather, parcels["weather"] = supplier.weather(
            parcels["latitude"].to_numpy(),
            parcels["longitude"].to_numpy(),
            first - timedelta(max(companions.SUM_DAYS)),
            day,
        )
    # These days hold the radar of the oldest image, and something to screen that image against.
    start = first - timedelta(companions.NEAREST_DAYS)
    wanted = [(block, start, day) for block in layout.squares(KEPT_PIXELS)]
    shelf = supplier.imagery(wanted, radar=bool(set(chosen.inputs) & set(RADAR)))
    shelf = shelf.between(first - timedelta(MEMORY_DAYS), day)
    return _Land(parcels, layout, shelf, supplier.settings.imagery, weather, {})


def _survey(
    chosen: _Chosen, land: _Land, site: str, first: date, day: date, notes: list[str]
) -> Survey:
    """Check that the model can have its inputs, and say how to find them."""
    images, parcels = land.shelf.images, land.parcels
    if not any(image.sensor == OPTICAL and image.date >= first for image in images):
        raise InputError(
            f"There is no image from {first} to {day}. Fetch or add one, choose another day, or "
            "look further back with --days."
        )

    def lacks(what: str, mend: str) -> None:
        if not chosen.lenient:
            raise InputError(f"This model needs {what}.\n{mend}, or use the default method.")
        notes.append(f"The model did without {what}, so its range is wider.")

    if odd := [
        n for n in chosen.inputs if n not in (*BANDS, *RADAR, *companions.WEATHER, *OF_PARCELS)
    ]:
        lacks(f"{', '.join(odd)}, which a map cannot supply", "Train on `satellite samples`")
    radar = None
    if set(chosen.inputs) & set(RADAR):
        reach = first - timedelta(companions.NEAREST_DAYS)
        kinds = (image.sensor for image in images if image.date >= reach)
        radar = companions.radar_kind(k for k in kinds if chosen.radar_kind in (None, k))
        if radar is None:
            what = f"{chosen.radar_kind or ''} radar".strip()
            lacks(f"{what}, of which there is none from {reach} to {day}", "Fetch or add it")
    if "irrigated" in chosen.inputs and parcels["irrigated"].isna().any():
        notes.append("Parcels with no yes or no under `irrigated` are taken as most samples were.")
    wanted = [at for at, name in enumerate(companions.WEATHER) if name in chosen.inputs]
    own = {name: parcels[name].to_numpy() for name in OF_PARCELS}
    own |= {"plot": parcels["name"].to_numpy()} if site else {}
    place = parcels["weather"].to_numpy()

    def facts(taken: date, members: np.ndarray) -> dict[str, Any]:
        found = {name: values[members] for name, values in own.items()}
        if wanted:
            places, which = np.unique(place[members], return_inverse=True)
            ordinal = np.array([taken.toordinal()])
            sums = np.vstack([companions.weather_sums(land.weather[at], ordinal) for at in places])
            if np.isnan(sums[:, wanted]).any():
                lacks(f"the weather of the days up to {taken}", "Give it with --weather FILE")
            found |= {companions.WEATHER[at]: sums[which, at] for at in wanted}
        return found | {"date": np.datetime64(taken), "site": site}

    return Survey(
        land.layout, land.shelf, first, land.settings, own["latitude"], radar, facts, land.doubts
    )


def _with_notes(table: pd.DataFrame, radar: str | None, notes: list[str]) -> pd.DataFrame:
    faults = table["fault"][table["fault"] != ""].value_counts()
    notes += [f"Parcels not mapped ({fault}): {count}." for fault, count in faults.items()]
    if not radar:
        return table.drop(columns="radar_date")
    if bare := sum(table["radar_date"].isna() & table["image_date"].notna()):
        notes.append(f"Parcels mapped without radar, which is filled in as in training: {bare}.")
    return table
