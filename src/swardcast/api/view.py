"""From a farm's records to its twin."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import chain, groupby

from swardcast.advice.feed import pasture_intake
from swardcast.advice.view import Sensed, View
from swardcast.api.calibrating import Evidence, calibrated
from swardcast.farm import records
from swardcast.farm.decisions import pins_in_force
from swardcast.farm.folder import FarmFolder
from swardcast.farm.paddocks import PaddockBook
from swardcast.satellite.credit import credit_on
from swardcast.twin.inputs import Inputs
from swardcast.twin.run import run
from swardcast.walks.observations import observations
from swardcast.weather.stored import stored_weather


def view(folder: FarmFolder, on: date) -> View:
    """Run the twin on the records dated on or before a day, whenever they were entered."""
    walked = walked_view(folder, on)
    return with_evidence(folder, walked, dict(_evidence(folder, walked)))


def with_evidence(
    folder: FarmFolder, walked: View, evidence: Mapping[str, Evidence], cache: str = "twin-sensed"
) -> View:
    """Return the twin that has seen the other ways of measuring too, each under its name."""
    evidence = {name: each for name, each in evidence.items() if each.covers or each.clover}
    if not evidence:
        return walked
    inputs = sensed_inputs(walked, evidence.values())

    def without(name: str) -> View:
        others = {key: each for key, each in evidence.items() if key != name}
        return with_evidence(folder, walked, others, f"twin-without-{name}")

    sensors = {name: Sensed(each.covers, partial(without, name)) for name, each in evidence.items()}
    ensemble = run(inputs, folder.cache / cache)
    return replace(walked, inputs=inputs, ensemble=ensemble, walked=walked, sensors=sensors)


def sensed_inputs(walked: View, evidence: Iterable[Evidence]) -> Inputs:
    """Return the walks' inputs with all of some evidence that the twin should heed."""
    heeded = (each.heeded() for each in evidence)
    covers, events, clover = ([*chain(*rows)] for rows in zip(*heeded, strict=True))
    return replace(walked.inputs, sensed=covers, probable_events=events, clover=clover)


def _evidence(folder: FarmFolder, walked: View) -> Iterator[tuple[str, Evidence]]:
    on = walked.inputs.on
    with folder.store.snapshot() as stored:
        photos, flights = (
            stored.read(records.Photo, until=on),
            stored.read(records.Flight, until=on),
        )
    if folder.imagery.is_dir():
        from swardcast.api.satellite_farm import image_evidence, shown_by

        yield "images", image_evidence(folder, walked, shown_by(folder, on))
    if photos:
        yield "photos", photo_evidence(folder, walked, photos)
    if flights:
        yield "lidar", flight_evidence(folder, walked, flights)


def flight_evidence(folder: FarmFolder, walked: View, flights: list[records.Flight]) -> Evidence:
    """Return what LiDAR flights tell the twin."""
    from swardcast.heights.lidar.observations import SENSOR, sights

    return Evidence(calibrated(folder, walked, SENSOR, sights(flights)))


def photo_evidence(folder: FarmFolder, walked: View, photos: list[records.Photo]) -> Evidence:
    """Return what photos tell the twin. Each method has its own calibration."""
    from swardcast.photos.observations import SENSORS, clover_observations, sights

    covers = []
    for method, sensor in SENSORS.items():
        if taken := [photo for photo in photos if photo.method == method]:
            covers += calibrated(folder, walked, sensor, sights(taken))
    return Evidence(covers, clover=clover_observations(photos))


def walked_view(folder: FarmFolder, on: date) -> View:
    """Run the twin on all of those records but the images, photos and flights."""
    settings = folder.settings
    with folder.store.snapshot() as stored:
        stored.check_pages()
        weather_days, weather_forecasts = stored_weather(stored, on)
        book, mobs = PaddockBook.read(stored), stored.read(records.Mob, until=on)
        inputs = Inputs(
            on,
            settings,
            book,
            observations=observations(stored.read(records.Reading, until=on), settings),
            grazings=stored.read(records.Grazing, until=on),
            cuts=stored.read(records.Cut, until=on),
            fertiliser=stored.read(records.Fertiliser, until=on),
            irrigation=stored.read(records.Irrigation, until=on),
            weather_days=weather_days,
            weather_forecasts=weather_forecasts,
            demand=_demand(mobs, book),
            closures=stored.read(records.Closure, until=on),
        )
        pins = pins_in_force(stored.read(records.Pin, until=on), inputs.cuts)
        budgets = stored.read(records.BudgetPeriod, until=on)
        coming_mobs = stored.announced(records.Mob, on)
        strips = stored.read(records.Strip, until=on)
        image_credit = credit_on(stored, on)
        answers = stored.read(records.Dismissal, until=on)
    kept = [row for row in budgets if row.date == budgets[-1].date]
    dismissed = {(row.date, row.paddock_id) for row in answers if row.query == "grazing"}
    ensemble = run(inputs, folder.cache / "twin")
    return View(
        folder.name,
        inputs,
        mobs,
        ensemble,
        pins,
        kept,
        dismissed=dismissed,
        strips=strips,
        image_credit=image_credit,
        coming_mobs=coming_mobs,
    )


def _demand(mobs: list[records.Mob], book: PaddockBook) -> dict[date, float]:
    """Return demand on the whole farm from each day on which a mob changed. [kg DM/ha/d]"""
    latest: dict[str, records.Mob] = {}
    eaten_kg = {}
    for day, changed in groupby(mobs, lambda mob: mob.date):
        latest |= {mob.mob: mob for mob in changed}
        eaten_kg[day] = sum(map(pasture_intake, latest.values()))
    areas = zip(eaten_kg, book.areas_ha(eaten_kg), strict=True)
    return {day: eaten_kg[day] / (area_ha or 1) for day, area_ha in areas}
