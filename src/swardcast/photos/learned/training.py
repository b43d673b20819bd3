"""Refitting the head to weighed cuts, with validation by visit."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from swardcast.errors import InputError
from swardcast.learn.metrics import bias, coverage, rmse
from swardcast.learn.model_file import read_model
from swardcast.learn.splits import Fold, modulo
from swardcast.photos.labels import Cut
from swardcast.photos.learned.fitting import fit_head, masses_of
from swardcast.photos.learned.head import Estimate, Head
from swardcast.photos.learned.loading import SHIPPED, load
from swardcast.photos.learned.model import Learned
from swardcast.photos.learned.priors import Priors
from swardcast.photos.learned.reader import Reader
from swardcast.photos.learned.tiles import MM_PER_PX
from swardcast.photos.learned.views import Views, views_of
from swardcast.photos.method import Trained
from swardcast.progress import track

FEWEST_CUTS, FOLDS = 3, 20
# Stranger than a photo is set aside for: the user may be teaching it a new kind of sward.
WRONG_FILE = 2.5
FIGURES = ("total", "green", "clover", "dead", "clover share (%)")


def train(cuts: Sequence[Cut]) -> Trained:
    """Refit the shipped head: a few cuts move it a little, and many take it over."""
    if len(cuts) < FEWEST_CUTS:
        raise InputError(f"Training needs {FEWEST_CUTS} cuts or more, and there are {len(cuts)}.")
    shipped, priors = load(), shipped_priors()
    views = read_cuts(shipped.reader, cuts)
    for cut, each in zip(cuts, views, strict=True):
        if shipped.space.strangeness(each.poses[0]) > WRONG_FILE:
            raise InputError(f"{cut.path} does not look like pasture. Remove its row.")
    before = [shipped.estimate(v.poses[0], v.cover, None)[0] for v in views]
    tables = {"The shipped model on these cuts, from the photo alone": scored(cuts, before)}
    tables |= validated(shipped, priors, shipped.head, views, cuts)
    model = fitted(shipped, priors, shipped.head, views, cuts)
    data = described(cuts) | {"started_from": shipped.card["data"]}
    return Trained(model.card | {"data": data, "validation": tables}, model.arrays(), tables)


def shipped_priors() -> Priors:
    """Return what the shipped model keeps of simulated swards. A refitted one has no need of it."""
    arrays = read_model(SHIPPED)[1]
    return Priors(*(arrays[field.name] for field in fields(Priors)))


def read_cuts(reader: Reader, cuts: Sequence[Cut]) -> list[Views]:
    """Return each cut's views. The same photo always gives the same ones."""
    views = []
    for cut in track(cuts, "Reading photos", total=len(cuts)):
        photo = cut.open(MM_PER_PX)
        views.append(views_of(reader, photo, np.random.default_rng(int(photo.pixels.sum()))))
    return views


def fitted(
    base: Learned, priors: Priors, earlier: Head | None, views: Sequence[Views], cuts: Sequence[Cut]
) -> Learned:
    """Return `base` with a head for these cuts. With no `earlier`, it keeps no other cut."""
    space = base.space if earlier else replace(base.space, centres=base.space.centres[:1])
    seen = {
        "total_kg_dm_ha": [cut.total for cut in cuts],
        "height_cm": [h for cut in cuts if (h := cut.context.sward_height_cm) is not None],
    }
    if earlier:
        seen = {name: values + base.card["range"][name] for name, values in seen.items()}
    head, choices = fit_head(priors, views, cuts, earlier)
    ranges = {name: [min(each), max(each)] for name, each in seen.items()}
    return replace(
        base,
        space=space.knowing(np.stack([each.poses[0] for each in views])),
        head=head,
        card=base.card | {"range": ranges, "choices": choices},
    )


def out_of_fold(
    base: Learned,
    priors: Priors,
    earlier: Head | None,
    views: Sequence[Views],
    cuts: Sequence[Cut],
    folds: Sequence[Fold],
) -> tuple[list[Estimate], list[Estimate]]:
    """Return each cut's estimate by a model fitted without its fold: alone, and with height."""
    alone, with_height = {}, {}
    for fold in track(folds, "Validating", total=len(folds)):
        model = fitted(
            base, priors, earlier, [views[at] for at in fold.train], [cuts[at] for at in fold.train]
        )
        for at in fold.test:
            photo = views[at].poses[0], views[at].cover
            alone[at] = model.estimate(*photo, None)[0]
            with_height[at] = model.estimate(*photo, cuts[at].context.sward_height_cm)[0]
    return [alone[at] for at in sorted(alone)], [with_height[at] for at in sorted(alone)]


def validated(
    base: Learned, priors: Priors, earlier: Head | None, views: Sequence[Views], cuts: Sequence[Cut]
) -> dict[str, list[dict[str, Any]]]:
    """Return tables of the errors on visits that were left out."""
    folds = modulo([cut.visit for cut in cuts], FOLDS)
    if len(folds) < 2:
        return {
            "The refitted model": [
                {"not validated": "The cuts are all of one visit. Give each a date or a visit."}
            ]
        }
    alone, with_height = out_of_fold(base, priors, earlier, views, cuts, folds)
    title = f"Visits left out, in {len(folds)} folds"
    tables = {f"{title}, from the photo alone": scored(cuts, alone)}
    if any(cut.context.sward_height_cm is not None for cut in cuts):
        tables[f"{title}, with sward height"] = scored(cuts, with_height)
    return tables


def scored(cuts: Sequence[Cut], estimates: Sequence[Any]) -> list[dict[str, Any]]:
    """Return a row for each figure that was weighed. `estimates` may be analyses too."""
    rows = []
    for figure, name, observed in zip(FIGURES, Estimate._fields, masses_of(cuts), strict=True):
        if (known := ~np.isnan(observed)).any():
            value, low, high = np.array([getattr(each, name) for each in estimates])[known].T
            scale = 100 if name == "clover_share" else 1
            rows.append(
                {
                    "figure": figure,
                    "cuts": int(known.sum()),
                    "RMSE": round(scale * rmse(observed[known], value), 1),
                    "bias": round(scale * bias(observed[known], value), 1),
                    "80% range holds": round(coverage(observed[known], low, high), 3),
                }
            )
    return rows


def described(cuts: Sequence[Cut]) -> dict[str, Any]:
    return {"cuts": len(cuts), "visits": len({cut.visit for cut in cuts})}
