"""The default method: a frozen DINOv2 backbone, a small head, and a segmenter."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from swardcast import extras

if TYPE_CHECKING:
    from swardcast.photos.labels import Cut
    from swardcast.photos.learned.model import Learned
    from swardcast.photos.method import Trained

NEEDED_BY = "The default method for photos"


def load(path: Path | None = None) -> "Learned":
    """Return the shipped model, or the one in a file that `train` wrote."""
    extras.require("neural", NEEDED_BY)
    from swardcast.photos.learned import loading

    return loading.load(path)


def train(cuts: "Sequence[Cut]") -> "Trained":
    """Refit the shipped head to weighed cuts."""
    extras.require("neural", NEEDED_BY)
    from swardcast.photos.learned import training

    return training.train(cuts)
