"""Photos of simulated swards, with exact masks and known masses."""

from swardcast.simulate.swards.drawing import Sward, draw_sward, draw_swards
from swardcast.simulate.swards.plants import Part
from swardcast.simulate.swards.settings import HELD_OUT, LOOKALIKES, TRAINING, Family, SwardSettings

__all__ = [
    "HELD_OUT",
    "LOOKALIKES",
    "TRAINING",
    "Family",
    "Part",
    "Sward",
    "SwardSettings",
    "draw_sward",
    "draw_swards",
]
