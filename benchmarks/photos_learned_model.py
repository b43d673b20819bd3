"""Rebuild the shipped learned model, from simulated swards and CSIRO's cuts."""

import numpy as np
from common import options
from photos_learned_segmenter import QUADRAT, SWARDS, swards_at, train_segmenter

from swardcast.learn.model_file import write_model
from swardcast.photos.labels import read_labels
from swardcast.photos.learned.backbone import NAME, Backbone, find_weights
from swardcast.photos.learned.fitting import fit_head
from swardcast.photos.learned.loading import SHIPPED
from swardcast.photos.learned.model import Learned
from swardcast.photos.learned.priors import Priors
from swardcast.photos.learned.reader import Reader, pooled
from swardcast.photos.learned.space import Space
from swardcast.photos.learned.tiles import BLUR_PX, for_backbone
from swardcast.photos.learned.training import described, fitted, read_cuts, validated
from swardcast.photos.method import LEARNED
from swardcast.simulate.swards import TRAINING

CREDIT = (
    "Fitted on 88 photos and cuts of the Image2Biomass data set, by CSIRO and partners, "
    "with Meat & Livestock Australia and Google Australia: Liao, Wang, Haling, Liu, Li, Plomecka, "
    "Robson, Pringle, Pirie, Walker and Whelan (2025), arXiv:2510.22916. The photos were reduced "
    "to 1000 x 500 pixels, and the masses converted to kg DM/ha."
)
LICENCE = (
    "CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/, apart from the code's licence. "
    "Others report that licence for the photos; it is not confirmed against CSIRO's own terms."
)
HOW = (
    "A blend of Bayesian linear regressions on the frozen backbone's pooled tokens, weighted by "
    "their errors on visits left out. The parts also use the segmenter's covers."
)


def write(backbone, segmenter, about_segmenter, priors, space, views, cuts):
    """Fit and validate the head, and write the model."""
    card = {
        "method": LEARNED,
        "how": HOW,
        "credit": CREDIT,
        "licence": LICENCE,
        "backbone": {"name": NAME, "blur_px": BLUR_PX},
        "segmenter": about_segmenter,
        "data": described(cuts) | {"source": "CSIRO Image2Biomass, Australia, 2015"},
    }
    head = fit_head(priors, views, cuts).head
    base = Learned(Reader(backbone, segmenter), segmenter, space, head, card)
    tables = validated(base, priors, None, views, cuts)
    model = fitted(base, priors, None, views, cuts)
    write_model(SHIPPED, model.card | {"validation": tables}, model.arrays() | vars(priors))
    print(f"Wrote {SHIPPED.name}, {SHIPPED.stat().st_size:,} bytes")


def main():
    data = options(__doc__).data
    if data is None:
        raise SystemExit("Give the folder of real measurements with --data.")
    cuts, backbone = read_labels(data / "photos/csiro/labels.csv"), Backbone(find_weights())
    swards = {zoom: swards_at(zoom) for zoom in SWARDS}
    features = np.concatenate(
        [pooled(backbone(for_backbone(sward.pixels[None]))) for _, sward in swards[QUADRAT]]
    )
    # Lucerne lies so far from grass that a limit which held both would let in almost any picture.
    grassy = [family in TRAINING for family, _ in swards[QUADRAT]]
    space = Space.of(features[grassy, : 2 * backbone.width])
    segmenter, about = train_segmenter(backbone, [s for each in swards.values() for _, s in each])
    views = read_cuts(Reader(backbone, segmenter), cuts)
    write(backbone, segmenter, about, Priors.of(features), space, views, cuts)


if __name__ == "__main__":
    main()
