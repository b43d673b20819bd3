"""What the readers of imagery and of height maps both ask of a raster."""

import math

import numpy as np
from rasterio import DatasetReader
from rasterio.enums import Interleaving


def block_bytes(file: DatasetReader) -> int:
    """Return the unpacked size of a strip or tile, which is the least that can be read."""
    together = file.count if file.interleaving == Interleaving.pixel else 1
    # GDAL's complex integers have no numpy type.
    kind = np.dtype(file.dtypes[0].replace("complex_int16", "complex64"))
    return together * math.prod(file.block_shapes[0]) * kind.itemsize
