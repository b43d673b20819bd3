"""Fit the classic method to a user's cuts and patches."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from swardcast.learn.model_file import read_model
from swardcast.photos.classic.dry_matter import Sample
from swardcast.photos.classic.fitting import UNSORTED, check_cuts, fit_dry_matter
from swardcast.photos.classic.model import SHIPPED, Fitted, measure, read_classic
from swardcast.photos.classic.patches import read_patches
from swardcast.photos.classic.segmentation import MM_PER_PX
from swardcast.photos.classic.segmenter import Segmenter, Table, tune
from swardcast.photos.classic.variants import IN_PAPER, Variant
from swardcast.photos.labels import Cut
from swardcast.photos.method import Trained
from swardcast.progress import track


def train_classic(cuts: Sequence[Cut], variant: Variant, patches: Path | None) -> Trained:
    """Return a model of one variant. Its tables compare the paper's ten."""
    check_cuts(cuts)
    shipped, shipped_card = read_classic(variant=variant), read_model(SHIPPED)[0]
    tables: dict[str, Table]
    if patches:
        variants = list(dict.fromkeys([*IN_PAPER, variant]))
        labelled = read_patches(Path(patches), cuts)
        segmenter, tables = tune(labelled, variants, shipped.segmenter.templates)
        tuned_on = f"{len(labelled)} labelled patches"
    else:
        segmenter, tuned_on = shipped.segmenter, shipped_card["data"]["thresholds"]
        tables = {
            f"{title} (shipped, from simulated swards)": rows
            for title, rows in shipped_card["validation"]["segmentation"].items()
        }
    for title in [title for title in tables if title.startswith("Thresholds")]:
        tables[title] = [row for row in tables[title] if row["variant"] == str(variant)]

    samples = measure_cuts(segmenter, [variant], cuts)[variant]
    dry_matter, errors = fit_dry_matter(samples, cuts, shipped.dry_matter)
    data = describe(cuts) | {"thresholds": tuned_on}
    if UNSORTED in dry_matter.notes:
        data["credit"] = shipped_card["data"]["credit"]
    fitted = Fitted(variant=variant, segmenter=segmenter, dry_matter={str(variant): dry_matter})
    card = fitted.card(data, {"segmentation": tables, "dry_matter": errors})
    notes: Table = [{"note": note} for note in dry_matter.notes]
    return Trained(card, {}, tables | errors | ({"Notes": notes} if notes else {}))


def measure_cuts(
    segmenter: Segmenter, variants: Sequence[Variant], cuts: Sequence[Cut]
) -> dict[Variant, list[Sample]]:
    """Return the cuts' covers by each variant."""
    samples: dict[Variant, list[Sample]] = {variant: [] for variant in variants}
    for cut in track(cuts, "Reading photos", total=len(cuts)):
        photo = cut.open(MM_PER_PX)
        for variant, found in samples.items():
            found.append(measure(segmenter, variant, photo, cut.context)[1])
    return samples


def describe(cuts: Sequence[Cut]) -> dict[str, Any]:
    """Return what a card says of the cuts."""
    totals = [cut.total for cut in cuts]
    return {
        "cuts": len(cuts),
        "visits": len({cut.visit for cut in cuts}),
        "total_kg_dm_ha": [round(min(totals)), round(max(totals))],
    }
