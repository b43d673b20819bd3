"""From files as people have them to one series of maps in millimetres."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from os import PathLike
from pathlib import Path

import numpy as np

from swardcast.errors import InputError
from swardcast.heights.files.source import (
    FORECAST_TITLE,
    UNSEEN,
    Source,
    check_size,
    unlike_grounds,
)
from swardcast.heights.series import HEIGHT, Layers, Maps

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]

GEOTIFF = (".tif", ".tiff")
NETCDF = (".nc", ".nc4", ".cdf", ".netcdf")
MILLIMETRES = {
    r"mm|millimet(re|er)s?": 1.0,
    r"cm|centimet(re|er)s?": 10.0,
    r"m|met(re|er)s?": 1000.0,
    r"in|inch(es)?": 25.4,
    r"ft|foot|feet": 304.8,
}
INDICES = re.compile(r"(?<![a-z])(ndvi|evi|ndre|savi|lai)(?![a-z])")
# Beyond these a cell holds a tree, a building or a mark for no value, such as -99.
LOWEST_MM, HIGHEST_MM = -90, 3000
NO_VALUE = (-9999, -999, 9999, 32767, -32768, 65535)


def read_maps(paths: Paths, *, variable: str | None = None, units: str | None = None) -> Maps:
    """Return the maps in some files or folders, by date, on the grid of the latest.

    Maps of one date are averaged. Fill values, cloud and heights that no sward has are NaN.

    Parameters
    ----------
    variable : str, optional
        Which variable or band holds the maps, where there are several.
    units : str, optional
        mm, cm, m, in or ft, where the file does not say, or says wrongly.
    """
    if units is not None and millimetres(units) is None:
        raise InputError(f"--units {units} is not a length. Give mm, cm, m, in or ft.")
    files = map_files(paths)
    check_size(files[0].parent, len(files), 1, 1)
    sources = [_open(path, variable) for path in files]
    forecasts = [source.path for source in sources if source.title.startswith(FORECAST_TITLE)]
    if 0 < len(forecasts) < len(sources):
        raise InputError(
            f"{forecasts[0]} is a forecast, and would pass for a measurement. Move it elsewhere."
        )
    unseen = [source.path for source in sources if source.ground == UNSEEN]
    if 0 < len(unseen) < len(sources):
        raise unlike_grounds(str(unseen[0]))
    by_date: dict[date, list[tuple[int, int]]] = defaultdict(list)
    for which, source in enumerate(sources):
        for at, day in enumerate(source.dates):
            by_date[day].append((which, at))
    dates = sorted(by_date)
    check_size(sources[0].path, len(dates), *sources[0].grid.shape)
    last = by_date[dates[-1]][0][0]
    latest, factors = sources[last], [_factor(source, units) for source in sources]
    for source, factor in zip(sources, factors, strict=True):
        if (factor is None) != (factors[last] is None):
            raise InputError(
                f"{source.path} holds {source.name} and {latest.path} holds {latest.name}. "
                "Give maps of one thing."
            )

    def read(place: int) -> np.ndarray:
        layers = [
            _moved(_cleaned(sources[which], at, factors[which]), sources[which], latest)
            for which, at in by_date[dates[place]]
        ]
        if len(layers) == 1:
            return layers[0]
        return np.ma.masked_invalid(layers).mean(axis=0).filled(np.nan).astype(np.float32)

    name, unit = (HEIGHT, "mm") if factors[last] else (_index(latest) or latest.name, latest.units)
    days = np.array(dates, "datetime64[D]")
    return Maps(Layers(read, range(len(days))), days, latest.grid, name, unit)


def map_files(paths: Paths) -> list[Path]:
    """Return some files, and the maps in some folders."""
    found: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        if path.is_dir():
            found += sorted(
                each
                for each in path.iterdir()
                if each.suffix.lower() in GEOTIFF + NETCDF and not each.name.startswith(".")
            )
        elif path.is_file():
            found.append(path)
        else:
            raise InputError(f"{path} does not exist. Check its name.")
    if not found:
        raise InputError("There are no maps there. Give NetCDF or GeoTIFF files, or their folder.")
    return found


def _open(path: Path, variable: str | None) -> Source:
    if path.suffix.lower() in GEOTIFF:
        from swardcast.heights.files.geotiff import open_geotiff

        return open_geotiff(path, variable)
    from swardcast.heights.files.netcdf import open_netcdf

    return open_netcdf(path, variable)


def millimetres(unit: str) -> float | None:
    """Return the millimetres in a unit of length, or None if it is no such unit."""
    unit = unit.strip().lower()
    return next((mm for spelt, mm in MILLIMETRES.items() if re.fullmatch(spelt, unit)), None)


def _index(source: Source) -> str | None:
    found = INDICES.search(source.name.lower())
    return found[0] if found else None


def _factor(source: Source, units: str | None) -> float | None:
    """Return the millimetres in a file's unit, or None if it holds something other than heights."""
    suffix = re.search(r"[_ (\[](mm|cm|m)(?![a-z0-9])", source.name.lower())
    stated, named = millimetres(source.units), millimetres(suffix[1]) if suffix else None
    if units:
        return millimetres(units)
    if stated and named and stated != named:
        raise InputError(
            f"{source.path}: {source.name} says that it is in {source.units}. "
            "Say which unit is right with --units."
        )
    if not (stated or named or source.units or _index(source)):
        raise InputError(
            f"{source.path} does not give the unit of its heights. Add --units mm, cm or m."
        )
    return stated or named


def _cleaned(source: Source, at: int, factor: float | None) -> np.ndarray:
    values = source.read(at)
    values[np.isin(values, NO_VALUE) | (abs(values) > 1e30)] = np.nan
    if factor is None:
        return values
    values *= factor
    too_high = values > HIGHEST_MM
    if too_high.sum() > 0.9 * np.isfinite(values).sum():
        raise InputError(
            f"{source.path}: on {source.dates[at]} nearly every cell is over {HIGHEST_MM} mm. "
            "If the unit is wrong, give --units. If these are elevations, use `heights from-lidar`."
        )
    values[too_high | (values < LOWEST_MM)] = np.nan
    return values


def _moved(values: np.ndarray, source: Source, latest: Source) -> np.ndarray:
    """Return a map on the latest map's grid: no two flights cover quite the same ground."""
    own, grid = source.grid, latest.grid
    if own.matches(grid):
        return values
    from rasterio import warp

    # Where no map states its system they share one, and any will do.
    shared = own.crs or grid.crs or "EPSG:3857"
    moved = np.full(grid.shape, np.nan, np.float32)
    warp.reproject(
        values,
        moved,
        src_transform=own.transform,
        src_crs=own.crs or shared,
        src_nodata=np.nan,
        dst_transform=grid.transform,
        dst_crs=grid.crs or shared,
        dst_nodata=np.nan,
        resampling=warp.Resampling.average,
    )
    if np.isfinite(values).any() and not np.isfinite(moved).any():
        raise InputError(
            f"{source.path} and {latest.path} share no ground. Give maps of one field."
        )
    return moved
