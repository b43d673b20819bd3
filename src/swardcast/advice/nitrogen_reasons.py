"""Why nitrogen is advised or not. No sentence here has a unit, so each suits every farm."""

from swardcast.advice.nitrogen_results import Cause
from swardcast.advice.reasons import walk_notes
from swardcast.advice.view import View
from swardcast.nitrogen.arithmetic import DAYS_APART
from swardcast.nitrogen.rules import Rule
from swardcast.nitrogen.rules_tally import Tally

WORDS: dict[Cause, str] = {
    "deficit": "Grass alone will not feed the stock, and this costs less than bought feed.",
    "silage": "Silage is wanted, and this grass should cost less than bought feed.",
    "closed period": "It is the closed period for nitrogen fertiliser.",
    "paddock limit": "Too little room is left under the year's limit (cap) for a dressing.",
    "farm limit": "The farm's average leaves too little room under the year's limit (cap).",
    "shut": "Shut, so stock would not get the grass.",
    "dressed lately": f"Nitrogen went on less than {DAYS_APART} days ago.",
    "no walk": "Enter a walk. Until then there is no telling whether grass will be short.",
    "no mob": "Enter a mob. Until then there is no telling whether grass will be short.",
    "no stock out": "No stock are eating pasture, so extra grass has no value.",
    "frozen": "The ground is frozen or under snow, so nitrogen would run off.",
    "cold": "The soil is too cold for grass to use nitrogen.",
    "waterlogged": "The soil is waterlogged, so nitrogen would be lost.",
    "heavy rain": "Heavy rain is likely within two days, and would wash nitrogen away.",
    "dry": "The soil is too dry for grass to use nitrogen. Wait for good rain.",
    "being grazed": "Stock are in, or due in. Ask again when they have come out.",
    "graze first": "Nitrogen does most just after a grazing. Graze first, and then ask again.",
    "clover": "Clover is supplying enough nitrogen at this time of year.",
    "no deficit": "No feed deficit is coming and no silage is wanted, so extra grass has no value.",
    "too late": "Most of the grass would come after the shortage. Fill the gap with supplement.",
    "too dear": "The response is too small: this grass would cost more than bought feed.",
    "barely pays": "It would do little more than cover its cost. Keep it for a better week.",
    "deficit met": "Better paddocks will meet as much of the deficit as it pays to.",
    "too risky": "It is not sure enough to pay: the grass may not come, or not be needed.",
}
_PRECAUTIONS: dict[Cause, tuple[str, str]] = {
    "closed period": ("closed", "It may be the closed period here. Set the farm's own rule."),
    "paddock limit": ("limit", "Too little room is left under the limit (cap) that is assumed."),
    "farm limit": ("limit", "The farm has too little room under the limit (cap) that is assumed."),
}
CUT_BY: dict[Cause, str] = {
    "paddock limit": "The rate is cut to fit the year's limit.",
    "farm limit": "The rate is cut to fit the farm's limit.",
    "clover": "The rate is cut for clover.",
}


def reason(cause: Cause, rule: Rule) -> str:
    """Return a cause in words. A precaution is not passed off as the law."""
    part, words = _PRECAUTIONS.get(cause, ("", ""))
    return words if part in rule.assumed else WORDS[cause]


def notes(view: View, rule: Rule, counted: Tally, cause: Cause, *, short_soon: bool) -> list[str]:
    """Return what the manager should know before acting on the advice."""
    found, on = walk_notes(view), view.inputs.on
    spread, prices = cause in ("deficit", "silage"), view.inputs.settings.nitrogen
    if cause in ("too late", "too risky") and not prices.silage_wanted_kg:
        found.append("Spare grass counts for nothing here. If you want silage, set how much.")
    if spread and short_soon:
        found.append("Nitrogen cannot fill the next two weeks' gap. That needs supplement.")
    if spread and "product_price" not in prices.model_fields_set:
        found.append("The price of fertiliser is a round default. Enter your own in the settings.")
    if not counted.known and rule.limit_kg_n_ha is not None:
        found.append(
            "No nitrogen is recorded, so the room under the limit is unknown. Enter what has "
            "been spread this year before you spread more."
        )
    weather = view.inputs.weather.summary(on)
    if weather.recorded_share < 0.5:
        found.append(
            "With little recent weather, soil temperature and moisture are only the season's "
            "usual. Check the ground yourself."
        )
    if spread and weather.forecast_issued is None:
        found.append("There is no weather forecast. Do not spread if heavy rain is due.")
    return found + [note for note in rule.notes if note != rule.remark]
