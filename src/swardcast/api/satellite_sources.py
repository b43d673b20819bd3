"""Imagery and weather for land that belongs to no farm."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from swardcast.api.files import File, as_paths
from swardcast.errors import InputError
from swardcast.farm.clock import farm_zone
from swardcast.farm.folder import FarmFolder
from swardcast.farm.records import WeatherDay
from swardcast.farm.settings import Location, Settings, make_settings
from swardcast.farm.store import Store
from swardcast.progress import track
from swardcast.satellite import shelf
from swardcast.satellite.files.importing import CACHE_NAME
from swardcast.satellite.grid import Block
from swardcast.tables import Source
from swardcast.weather.record import Record
from swardcast.weather.sources import CREDITS

NO_WEATHER = "none"
# Places that round to the same tenth of a degree share their weather.
WEATHER_DECIMALS = 1
# After this many places have failed in a row, the services are taken to be down.
GIVE_UP_AFTER = 2


@dataclass(frozen=True)
class Sources:
    """Where imagery and weather come from. By default, both are fetched as for a farm.

    Parameters
    ----------
    imagery : path or list of paths, optional
        Files or folders to use in place of a catalogue, with `offset` and `bands` as on import.
    stac_url, collection : optional
        Any STAC API, and its collections, best first.
    weather : path, DataFrame or "none", optional
        Daily weather for all of the land, in place of the services.
    settings : path or mapping, optional
        The sections [imagery] and [weather], as in farm.toml.
    cache : path, optional
        Where pixels and weather are kept. Default: swardcast-cache, beside the output.
    """

    imagery: File | Sequence[File] = ()
    offset: float | None = None
    bands: str = ""
    stac_url: str | None = None
    collection: Sequence[str] = ()
    weather: "Source | None" = None
    settings: File | Mapping[str, Any] | None = None
    cache: File | None = None

    @property
    def files(self) -> list[Path]:
        """The imagery's files and folders."""
        return as_paths(self.imagery)

    def refuse_for_a_farm(self, farm: Path) -> None:
        """Refuse what a farm would ignore: it has its own imagery and settings."""
        for each in fields(self):
            if each.name != "weather" and getattr(self, each.name) not in (None, "", (), []):
                raise InputError(
                    f"{farm} is a farm, which has its own imagery and settings. Leave out "
                    f"--{each.name.replace('_', '-')}, and use `swardcast add` or farm.toml."
                )

    def given_weather(self, notes: list[str]) -> Record | None:
        """Return the weather that the user gave, or None if it is to be found elsewhere."""
        from swardcast.weather.files import read_weather_file

        if self.weather is None:
            return None
        if isinstance(self.weather, str | Path) and str(self.weather) == NO_WEATHER:
            return Record([])
        found = read_weather_file(self.weather)
        notes += found.notes
        return Record(found.days)


class Supplier:
    """Fetches or reads what `Sources` names, through the cache. What went wrong joins `notes`."""

    def __init__(self, sources: Sources, output: File | None, notes: list[str]) -> None:
        self._sources, self._notes = sources, notes
        self._cache = Path(sources.cache or Path(output or "output").parent / CACHE_NAME)
        self._weather = sources.given_weather(notes)
        if sources.imagery and (sources.stac_url or sources.collection):
            raise InputError("Give --imagery or a catalogue, not both.")

    @cached_property
    def settings(self) -> Settings:
        """The user's [imagery] and [weather]. Nothing reads the other sections."""
        given = self._sources.settings or {}
        if not isinstance(given, Mapping):
            try:
                given = tomllib.loads(Path(given).read_text(encoding="utf-8-sig"))
            except ValueError as error:
                raise InputError(f"{given}: {error}. Write it as farm.toml is, in UTF-8.") from None
        chosen = {name: given.get(name, {}) for name in ("imagery", "weather")}
        if given and not any(name in given for name in chosen):
            raise InputError("The settings have no [imagery] or [weather]. Add those headings.")
        named = {"url": self._sources.stac_url, "collections": self._sources.collection}
        if isinstance(chosen["imagery"], dict):
            chosen["imagery"] = chosen["imagery"] | {n: v for n, v in named.items() if v}
        return make_settings({"region": "au"} | chosen)

    def imagery(self, wanted: shelf.Wanted, *, radar: bool = True) -> shelf.Shelf:
        """Return the images of some blocks of land. Without `radar`, none is fetched."""
        sources, by_zone = self._sources, defaultdict(list)
        for each in wanted:
            by_zone[self._zone(each[0])].append(each)
        if not sources.imagery:
            if not self.settings.imagery.enabled:
                raise InputError("The settings switch fetching off. Give files with --imagery.")
            return shelf.fetched(
                self._cache, self.settings.imagery, by_zone, self._notes, radar=radar
            )
        return shelf.imported(
            self._cache,
            sources.files,
            list({block.extent: block for block, _, _ in wanted}.values()),
            max(by_zone, key=lambda zone: len(by_zone[zone])),
            self._notes,
            offset=sources.offset,
            bands=sources.bands.split(",") if sources.bands else (),
        )

    def weather(
        self, latitudes: np.ndarray, longitudes: np.ndarray, first: date, last: date
    ) -> tuple[list[Record], np.ndarray]:
        """Return the weather of some places between two dates, and each point's place."""
        from swardcast.weather.fetch import fetch_weather

        if self._weather is not None:
            return [self._weather], np.zeros(len(latitudes), int)
        points = np.column_stack([latitudes, longitudes]).round(WEATHER_DECIMALS)
        places, which = np.unique(points, axis=0, return_inverse=True)
        records, failed = [], 0
        for latitude, longitude in track(places.tolist(), "Fetching weather", total=len(places)):
            # A farm with no paddocks keeps each place's days, and knows which are provisional.
            folder = FarmFolder(self._cache / "weather" / f"{latitude}_{longitude}")
            folder.settings = self._at(latitude, longitude)
            if not folder.store.path.exists():
                folder.path.mkdir(parents=True, exist_ok=True)
                Store.create(folder.store.path)
            if failed < GIVE_UP_AFTER:
                fetch = fetch_weather(folder, start=first, end=last)
                failed = failed + 1 if fetch.failures and not fetch.tally.added else 0
                self._notes += fetch.failures + fetch.warnings
            records.append(recorded_weather(folder, last, self._notes))
        return records, which

    def _at(self, latitude: float, longitude: float) -> Settings:
        zone = self.settings.weather.time_zone or f"Etc/GMT{-round(longitude / 15):+d}"
        weather = self.settings.weather.model_copy(update={"forecast": "none", "time_zone": zone})
        place = Location(latitude=latitude, longitude=longitude)
        return self.settings.model_copy(update={"weather": weather, "location": place})

    def _zone(self, block: Block) -> tzinfo:
        west, south, _, _ = block.extent.bounds_in(4326)
        return farm_zone(self._at(south, west))


def recorded_weather(folder: FarmFolder, last: date, notes: list[str]) -> Record:
    """Return a folder's recorded weather up to a day, and add the credit that it is owed."""
    with folder.store.snapshot() as snapshot:
        record = Record(snapshot.read(WeatherDay, until=last))
    notes += [f"{CREDITS[name]}." for name in record.source_since if name in CREDITS]
    return record
