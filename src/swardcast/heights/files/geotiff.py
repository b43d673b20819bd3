"""Maps in a GeoTIFF: one, or a band for each date."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio

from swardcast.errors import InputError
from swardcast.farm.rasters import block_bytes
from swardcast.heights.files.source import (
    YEAR_FIRST,
    Source,
    check_block,
    check_size,
    choose,
    damaged,
    date_in,
    undated,
)
from swardcast.heights.series import Grid


def open_geotiff(path: Path, variable: str | None) -> Source:
    """Return a file's maps, unread."""
    with opened(path) as file:
        labels = {
            band: label or ""
            for band, label, colour in zip(
                file.indexes, file.descriptions, file.colorinterp, strict=True
            )
            if colour.name != "alpha"
        }
        names = {
            band: YEAR_FIRST.sub("", label).strip(" _-") or path.stem
            for band, label in labels.items()
        }
        name = choose(path, list(dict.fromkeys(names.values())), variable)
        bands = [band for band in names if names[band] == name]
        check_size(path, len(bands), *file.shape)
        tags = {key.lower(): value for key, value in file.tags().items()}
        # TIFFTAG_DATETIME is when the file was written, so it dates nothing.
        whole = [tags.get("date"), tags.get("acquisition_date"), path.name] * (len(bands) == 1)
        dates = [day for band in bands if (day := date_in(labels[band], *whole))]
        if len(dates) < len(bands):
            raise undated(path)
        if file.transform.b or file.transform.d:
            raise InputError(f"{path} has a rotated grid. Export it with north up.")
        grid = Grid(file.shape, file.transform, file.crs.to_wkt() if file.crs else None)
        units = file.units[bands[0] - 1] or tags.get("units", "")

    def read(at: int) -> np.ndarray:
        with opened(path) as file:
            band = bands[at]
            stored = file.read(band, masked=True, out_dtype=np.float32).filled(np.nan)
            return stored * file.scales[band - 1] + file.offsets[band - 1]

    return Source(
        path, name, units, dates, grid, read, tags.get("title", ""), tags.get("ground", "")
    )


@contextmanager
def opened(path: Path) -> Iterator[rasterio.DatasetReader]:
    """Yield a GeoTIFF to read. A damaged one is refused by name."""
    try:
        with (
            warnings.catch_warnings(
                action="ignore", category=rasterio.errors.NotGeoreferencedWarning
            ),
            rasterio.open(path.absolute(), driver="GTiff") as file,
        ):
            check_block(path, block_bytes(file))
            if file.dtypes[0] == "complex_int16":
                raise InputError(f"{path} holds complex numbers, as raw radar does. Give heights.")
            yield file
    except rasterio.errors.RasterioError:
        raise damaged(path, "GeoTIFF") from None
