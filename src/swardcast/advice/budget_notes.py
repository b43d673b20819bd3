"""What a manager should know of how the feed budget counted the land and the stock."""

from collections.abc import Sequence

from swardcast.advice.budget_periods import Stretch
from swardcast.advice.feed import mobs_on
from swardcast.advice.view import View
from swardcast.farm.decisions import holds, shut_on
from swardcast.farm.entries import listed


def land_notes(view: View, spans: Sequence[Stretch]) -> list[str]:
    """Say which paddocks come back, and which are out at the end."""
    notes = []
    for span in spans:
        if span.back:
            names = listed([each.name + " (cut)" * each.cut for each in span.back])
            when = f"{span.start.day} {span.start:%b}"
            notes.append(f"Paddocks back on {when}, and in the opening cover: {names}.")
    if any(each.cut for span in spans for each in span.back):
        notes.append("The crop of shut paddocks is already off: do not enter it under silage.")
    if any(span.all_shut for span in spans):
        notes.append("While every paddock is shut, the stock's whole intake counts as supplement.")
    shut = shut_on(view.inputs.shut, spans[-1].start)
    if out := [each for each in view.paddocks if each.id in shut]:
        names = listed([f"{each.name} ({shut[each.id]})" for each in out])
        how = "A closure needs a last day within the budget for its paddock to come back."
        notes.append(f"Paddocks still shut at the end: {names}. {how}")
    return notes + view.uncut_notes


def stock_notes(view: View, spans: Sequence[Stretch]) -> list[str]:
    """Say where the stock or their feed are not as today's records have them."""
    mobs, notes = mobs_on(view.mobs, view.inputs.on), []
    if not mobs and not view.coming_mobs:
        notes.append("No mob has been entered, so nothing is eaten unless you give an intake.")
    out = {mob.mob for span in spans for mob in span.rations}
    if housed := [mob.mob for mob in mobs if mob.housed and mob.head and mob.mob not in out]:
        notes.append(f"Housed, so not counted until a record turns them out: {listed(housed)}.")
    notes += view.mob_notes(spans[-1].end)
    for name in "intake", "supplement":
        if own := [span for span in spans if name in span.entered and span.rations]:
            first, end = own[0].start, own[-1].end
            notes.append(
                f"Between {first.day} {first:%b} and {end.day} {end:%b}, the {name} that you gave "
                "stands in for the mobs'. If you change a mob, change that figure too."
            )
    if any("intake" in span.entered and span.rates["intake"] and not span.demand for span in spans):
        notes.append("Intake includes supplement. Where that is all of it, no pasture is eaten.")
    if (used := view.inputs.settings.feed.utilisation) < 1:
        notes.append(f"Stock eat {used:.0%} of the grass that they take off, and waste the rest.")
    pinned = {
        pin.mob
        for pin in view.pins
        for span in spans
        if pin.kind == "supplement" and holds(pin, span.start) and "supplement" not in span.entered
    }
    # A change to the mob's record would then do nothing.
    if names := listed([mob.mob for mob in spans[0].rations if mob.mob in pinned]):
        notes.append(f"Supplement is as pinned or tried for {names}, whatever their record says.")
    return notes
