"""Writing a matplotlib figure as a PNG, whole or not at all."""

import zlib
from pathlib import Path

from matplotlib.figure import Figure

from swardcast.drafts import replacing

# Three times as quick as the default on an image of land, and hardly larger.
PACKING = {"compress_type": zlib.Z_RLE}


def save(figure: Figure, path: Path, dpi: int = 100) -> None:
    """Draw a figure into a file."""
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=dpi, pil_kwargs=dict(PACKING))
