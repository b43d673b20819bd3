"""The learned method's accuracy, with the classic method on the same folds."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import photos_classic
from photos_classic import show

from swardcast.learn.metrics import rmse
from swardcast.learn.splits import leave_one_out
from swardcast.photos.learned import load
from swardcast.photos.learned.fitting import masses_of
from swardcast.photos.learned.model import NOT_PASTURE
from swardcast.photos.learned.training import out_of_fold, read_cuts, scored, shipped_priors
from swardcast.photos.method import CLOVER
from swardcast.photos.reading import Photo
from swardcast.photos.scores import confusion, fwiou
from swardcast.simulate.swards import HELD_OUT, draw_swards

TOTAL, SHARE, HOLDS = "total", "clover share (%)", "80% range holds"


def set_aside(shipped, views, folds):
    """Return how many photos are too strange for a model that has not seen their fold."""
    simulated = replace(shipped.space, centres=shipped.space.centres[:1])
    features = np.stack([each.poses[0] for each in views])
    return sum(
        simulated.knowing(features[fold.train]).strangeness(each) > NOT_PASTURE
        for fold in folds
        for each in features[fold.test]
    )


def accuracy(cuts, targets):
    """Refit from nothing in each fold. The segmenter and the prior know only simulated swards."""
    shipped = load()
    views = read_cuts(shipped.reader, cuts)
    weighed = masses_of(cuts).T * [1, 1, 1, 1, 100]
    errors, holds, estimates = {}, {}, {}
    for unit, labels in (("visit", [c.visit for c in cuts]), ("state", [c.site for c in cuts])):
        folds = leave_one_out(labels)
        alone, with_height = out_of_fold(shipped, shipped_priors(), None, views, cuts, folds)
        estimates[unit] = alone
        classic = photos_classic.out_of_fold(cuts, folds)
        methods = {"classic": classic, "learned": alone, "learned, with height": with_height}
        tables = {n: pd.DataFrame(scored(cuts, e)).set_index("figure") for n, e in methods.items()}
        means = np.empty_like(weighed)
        for fold in folds:
            means[fold.test] = weighed[fold.train].mean(axis=0)
        errors[unit] = pd.DataFrame({name: table["RMSE"] for name, table in tables.items()})
        errors[unit].insert(0, "mean", list(map(rmse, weighed.T, means.T)))
        holds[unit] = pd.DataFrame({name: table[HOLDS] for name, table in tables.items()})
        title = f"{len(cuts)} real photos, one {unit} left out at a time"
        show(f"{title}: RMSE", errors[unit].round(1).reset_index())
        show(f"{title}: the {HOLDS}", holds[unit].round(2).reset_index())
        print(f"Of those, {set_aside(shipped, views, folds)} would be set aside as unlike pasture.")

    print()
    visit, state = errors["visit"].learned, errors["state"].loc[SHARE]
    targets.check("total RMSE, kg DM/ha (the goal is 635)", visit[TOTAL], at_most=730)
    # The table's rounding could turn a miss into a pass.
    shares = [100 * each.clover_share.value for each in estimates["visit"]]
    targets.check("clover share RMSE, points", rmse(weighed[:, -1], shares), at_most=21)
    held = holds["visit"].learned[TOTAL]
    targets.check("totals within the 80% range", held, at_least=0.7, at_most=0.9)
    label = "a state left out: clover share RMSE, against the mean's"
    targets.check(label, state["learned"], at_most=round(state["mean"], 1))
    # Neither mask is fitted to cuts.
    learned = [shipped.analyse(cut.open(shipped.mm_per_px)) for cut in cuts]
    ours, theirs = (
        np.corrcoef([each.cover[CLOVER] for each in seen], weighed[:, -1])[0, 1]
        for seen in (learned, classic)
    )
    label = "correlation of clover cover with weighed share, against the classic method's"
    targets.check(label, ours, at_least=round(theirs, 3))


def segmentation(targets, quick):
    method, counts = load(), defaultdict(int)
    swards = list(draw_swards(HELD_OUT, 24 if quick else 80))
    for family, sward in swards:
        mask = method.analyse(Photo(sward.pixels, sward.mm_per_px)).mask
        mask = cv2.resize(mask, sward.mask.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        counts[family] += confusion(sward.mask, mask)
    counts["all"] = sum(counts.values())
    scores = pd.DataFrame({"classic": photos_classic.simulated_fwiou(swards)})
    if not quick:
        scores["classic, tuned finer"] = photos_classic.simulated_fwiou(swards, fine=True)
    best = scores.loc["all"].max()
    scores["learned"] = {family: fwiou(each) for family, each in counts.items()}
    title = f"fwIoU on {len(swards)} simulated swards of the held-out families"
    show(title, scores.round(3).reset_index(names="family"))
    against = "the classic method's" + (", tuned coarsely" if quick else "")
    targets.check(f"fwIoU over {against}", scores.learned["all"] / best, at_least=1.5)
