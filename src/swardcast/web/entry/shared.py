"""What the entry pages have in common."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Response

from swardcast.advice.feed import first_stocked, mobs_on
from swardcast.api.entries import Saved
from swardcast.api.record_fields import FIELDS
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.records import Mob
from swardcast.web.access import FarmVisit, Visit
from swardcast.web.showing import done


@dataclass(frozen=True)
class Words:
    """What pages call a kind of record, and one of them."""

    many: str
    one: str


KINDS = {
    "walks": Words("Walk readings", "reading"),
    "grazings": Words("Grazings", "grazing"),
    "cuts": Words("Cuts", "cut"),
    "fertiliser": Words("Fertiliser", "dressing"),
    "strips": Words("Nitrogen trial strips", "trial strip"),
    "irrigation": Words("Irrigation", "irrigation"),
    "weather": Words("Rain and weather", "day's weather"),
    "mobs": Words("Mobs", "mob's numbers"),
}


async def _editor(visit: Visit) -> FarmVisit:
    if not visit.can_edit:
        raise HTTPException(403, "This link is read-only. To enter records, use the edit link.")
    return visit


async def _kind(kind: str) -> str:
    if kind not in FIELDS:
        raise HTTPException(404, f"There is no such kind of record. Use {', '.join(FIELDS)}.")
    return kind


Editor = Annotated[FarmVisit, Depends(_editor)]
Kind = Annotated[str, Depends(_kind)]


def saved(visit: FarmVisit, to: str, outcome: Saved, said: str, **query: object) -> Response:
    """Go to a page that says what was stored, and offers to take back just that."""
    said = said if outcome.change else "The farm had that already, so nothing changed."
    return done(visit, to, said, outcome.notes, undo=outcome.change, **query)


def paddock_names(visit: FarmVisit) -> list[str]:
    """Return the names of today's paddocks."""
    with visit.folder.store.snapshot() as stored:
        return [paddock.name for paddock in PaddockBook.read(stored).on(visit.today)]


def present_mobs(visit: FarmVisit, *, coming: bool = False) -> list[Mob]:
    """Return the mobs that the farm has today, and perhaps those to come, the hungriest first."""
    chosen = first_stocked if coming else mobs_on
    with visit.folder.store.snapshot() as stored:
        mobs = [mob for mob in chosen(stored.read(Mob), visit.today) if mob.head]
    return sorted(mobs, key=lambda mob: (mob.housed, -mob.head * mob.intake_kg, mob.mob))
