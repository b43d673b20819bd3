"""NetCDF cubes, with a variable for each band or one variable with a band dimension."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyproj
import xarray as xr
from affine import Affine

from swardcast.errors import InputError
from swardcast.satellite.bands import BANDS, Layers, layer_name
from swardcast.satellite.cube import regrid
from swardcast.satellite.files import chips
from swardcast.satellite.files.chips import MAX_LAYERS, Chip, Cut, NotImageryError, Request

AXES = [("x", "y"), ("lon", "lat"), ("longitude", "latitude"), ("easting", "northing")]
# Dates are read a few at a time, so that memory does not grow with their number.
PIXELS_AT_ONCE = 250_000
# Coordinates are read whole. The equator is 4 million pixels long.
MAX_AXIS_LENGTH = 5_000_000


def read_netcdf(path: Path, request: Request) -> Iterator[Chip]:
    """Yield what each date of a cube shows of the farm."""
    try:
        with xr.open_dataset(
            path.absolute(), decode_cf=False, create_default_indexes=False, cache=False
        ) as stored:
            _check_sizes(path, stored)
            cube = xr.decode_cf(stored, mask_and_scale=False, decode_timedelta=False)
            yield from _chips(path, cube, request)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError, LookupError, OverflowError):
        raise InputError(
            f"{path} is cut short or is not a NetCDF file. Download or export it again."
        ) from None


def _check_sizes(path: Path, stored: xr.Dataset) -> None:
    """Refuse what a small file can declare, before any of it is read."""
    for axis, length in stored.sizes.items():
        if length > MAX_AXIS_LENGTH:
            raise InputError(
                f"{path}: {axis} has {length:,} steps, and the limit is {MAX_AXIS_LENGTH:,}. Cut "
                "it down to the land."
            )
    for variable in stored.variables.values():
        whole = variable.ndim < 2 or variable.dtype.kind not in "biuf"
        pieces = [variable.encoding.get("chunksizes") or (), variable.shape if whole else ()]
        for shape in pieces:
            chips.check_chunk(path, math.prod(shape) * variable.dtype.itemsize)


def _chips(path: Path, cube: xr.Dataset, request: Request) -> Iterator[Chip]:
    dimensions = {str(name).lower(): str(name) for name in cube.dims}
    x, y = next((map(dimensions.get, axes) for axes in AXES if {*axes} <= {*dimensions}), ("", ""))
    variables = dict(_variables(path, cube, x, y))
    if not variables:
        raise NotImageryError(f"{path} holds no Sentinel bands, such as B04 or VV, on a map grid.")
    first = next(iter(variables.values()))
    labels = [cube.attrs.get(key, "") for key in ("name", "title", "product_type")]
    described = " ".join(map(str, [path.name, first.name, first.attrs.get("long_name"), *labels]))
    chips.refuse_other_products(path, described, list(variables))
    along, times = _times(path, first, x, y)
    crs, transform = _crs(path, cube, first, x), _transform(path, cube, x, y)
    added = [v.attrs.get("add_offset", 0) for name, v in variables.items() if name in BANDS]
    offset = chips.stated(float(added[0])) if added else None
    name = f"{path.name} at {transform.c:.7g},{transform.f:.7g}"
    for cut in chips.cuts(path, request, crs, transform, (cube.sizes[y], cube.sizes[x])):
        read = (cut.rows.stop - cut.rows.start) * (cut.columns.stop - cut.columns.start)
        step = max(1, PIXELS_AT_ONCE // max(read, int(np.prod(cut.window.shape))))
        earlier: Counter[date] = Counter()
        for start in range(0, len(times), step):
            part = {along: slice(start, start + step), y: cut.rows, x: cut.columns}
            stacks = _read(path, variables, part, crs, cut)
            for index, when in enumerate(times[start : start + step]):
                image = chips.record(path, request, when, name, cut.window)
                again = f" ({earlier[image.date] + 1})" if earlier[image.date] else ""
                earlier[image.date] += 1
                image = image._replace(item=name + again, pixel_m=cut.pixel_m)
                layers = {band: stack[index] for band, stack in stacks.items()}
                yield from chips.by_sensor(image, layers, offset, described)


def _variables(path: Path, cube: xr.Dataset, x: Any, y: Any) -> Iterator[tuple[str, xr.DataArray]]:
    for key, variable in cube.data_vars.items():
        if not {x, y} <= set(variable.dims):
            continue
        bands = next((axis for axis in variable.dims if cube[axis].dtype.kind in "OSUT"), None)
        layers = math.prod(size for axis, size in variable.sizes.items() if axis not in (x, y))
        if layers > MAX_LAYERS and (bands or layer_name(str(key))):
            raise InputError(
                f"{path}: {key} has {layers:,} dates and bands, and the limit is {MAX_LAYERS:,}. "
                "Save one file for each year."
            )
        if bands is None:
            named = [(str(key), variable)]
        else:
            labels = cube[bands].to_numpy().astype(np.dtypes.StringDType())
            named = [(label, variable.isel({bands: at})) for at, label in enumerate(labels)]
        yield from ((name, layer) for text, layer in named if (name := layer_name(text)))


def _times(
    path: Path, variable: xr.DataArray, x: Any, y: Any
) -> tuple[Any, list[datetime | date | None]]:
    """Return the time dimension, or a spare name where there is none, and each step's time."""
    others = [axis for axis in variable.dims if axis not in (x, y)]
    clocks = [axis for axis in variable.coords.values() if axis.dtype.kind == "M"]
    clock = next((axis for axis in clocks if list(axis.dims) == others), None)
    if not others and clock is None:
        return "time step", [chips.when_in(path.name)]
    if clock is None or len(others) > 1 or clock.isnull().any():
        raise InputError(
            f"{path}: {variable.name} has no dates along {' and '.join(map(str, others))}. "
            "Save it with the dimensions time, y and x, and dates as time."
        )
    stamps = pd.DatetimeIndex(np.atleast_1d(clock)).floor("s").tz_localize(UTC)
    return others[0] if others else "time step", list(stamps.to_pydatetime())


def _crs(path: Path, cube: xr.Dataset, variable: xr.DataArray, x: Any) -> pyproj.CRS:
    holders = [variable.attrs.get("grid_mapping"), "spatial_ref", "crs"]
    mapping = next((cube[name].attrs for name in holders if name in cube.variables), {})
    given = cube.attrs | variable.attrs
    text = str(given.get("crs", given.get("epsg", "")))
    code = re.fullmatch(r"(?:(?:\+init=)?epsg:)?(\d+)", text.strip().lower())
    try:
        if mapping.keys() & {"crs_wkt", "spatial_ref", "grid_mapping_name"}:
            return pyproj.CRS.from_cf(mapping)
        if not text and x.lower().startswith("lon"):
            return pyproj.CRS.from_epsg(4326)
        return pyproj.CRS.from_epsg(code[1]) if code else pyproj.CRS.from_wkt(text)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f"{path} does not state its coordinate system. Give it an attribute crs, like "
            "EPSG:32631."
        ) from None


def _transform(path: Path, cube: xr.Dataset, *axes: Any) -> Affine:
    steps = []
    for axis in axes:
        centres = cube[axis].to_numpy().astype(float)
        step = (centres[-1] - centres[0]) / max(len(centres) - 1, 1)
        if (
            axis not in cube.coords
            or not step
            or not np.allclose(np.diff(centres), step, rtol=0.1, atol=0)
        ):
            raise InputError(
                f"{path}: {axis} does not hold evenly spaced coordinates. Export it on a map grid."
            )
        steps.append((step, centres[0] - step / 2))
    (width, west), (height, north) = steps
    return Affine(width, 0, west, 0, height, north)


def _read(
    path: Path,
    variables: dict[str, xr.DataArray],
    part: dict[Any, slice],
    crs: pyproj.CRS,
    cut: Cut,
) -> Layers:
    stacks = {}
    for name, variable in variables.items():
        chosen = variable.isel(part, missing_dims="ignore").transpose(*part, missing_dims="ignore")
        given = variable.attrs
        fill = given.get("_FillValue", given.get("missing_value", given.get("nodata")))
        coding = fill, float(given.get("scale_factor", 1)), float(given.get("add_offset", 0))
        stored = np.array(chosen, ndmin=3)
        if given.get("_Unsigned") == "true":
            stored = stored.view(f"u{stored.itemsize}")
        stacks[name] = regrid(
            chips.decoded(path, name, stored, *coding), cut.transform, crs, cut.window
        )
    return stacks
