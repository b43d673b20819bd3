"""Opening a learned model's file."""

from dataclasses import fields
from pathlib import Path

import numpy as np

from swardcast.learn.model_file import not_a_model, read_model
from swardcast.learn.networks import load_weights
from swardcast.photos.learned.backbone import Backbone, find_weights
from swardcast.photos.learned.earlier import FIRST_BLUR_PX, Doubting, from_first_release
from swardcast.photos.learned.head import Head
from swardcast.photos.learned.model import Learned
from swardcast.photos.learned.reader import POOLED, Reader
from swardcast.photos.learned.segmenter import Segmenter
from swardcast.photos.learned.space import Space
from swardcast.photos.method import LEARNED

SHIPPED = Path(__file__).with_name("shipped.npz")
MOST_BLUR_PX = 10


def load(path: Path | None = None) -> Learned:
    """Return the shipped model, or the one in a file that `train` wrote."""
    path = path or SHIPPED
    card, arrays = read_model(path)
    if card.get("method") != LEARNED:
        raise not_a_model(path)
    backbone = Backbone(find_weights())
    try:
        features = len(POOLED) * backbone.width
        if "projections" in arrays:
            arrays |= from_first_release(arrays, features)
        segmenter = Segmenter(backbone.width)
        load_weights(segmenter, arrays, path)
        *trusted, limit = arrays["limits"].tolist()
        space = Space(arrays["centres"], limit)
        head = Head(*(arrays[field.name] for field in fields(Head)))
        blur_px = float(card["backbone"].get("blur_px", FIRST_BLUR_PX))
        if not 0 < blur_px < MOST_BLUR_PX:
            raise not_a_model(path)
        parts = Reader(backbone, segmenter, blur_px), segmenter, space, head, card
        model = Doubting(*parts, *trusted) if trusted else Learned(*parts)
        # A trial shows whether the arrays and the card fit together.
        trial = np.resize(space.centres[0], features), np.full(4, 0.25)
        sound = all(np.isfinite(model.estimate(*trial, cm)[0]).all() for cm in (None, 5))
    except (KeyError, TypeError, ValueError, IndexError, AttributeError):
        sound = False
    if not sound:
        raise not_a_model(path)
    return model
