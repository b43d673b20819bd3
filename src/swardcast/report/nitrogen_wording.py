"""What the terminal and the pages say of nitrogen advice, in a manager's words."""

import datetime as dt
from collections import defaultdict

from swardcast.advice.nitrogen_results import (
    LEGAL_CAUSES,
    Law,
    Need,
    NitrogenAdvice,
    PaddockNitrogen,
    Worth,
)
from swardcast.farm.entries import listed
from swardcast.farm.nitrogen_settings import COUNTS
from swardcast.farm.plan_settings import COMMON_YEAR
from swardcast.farm.units import KG_PER_LB
from swardcast.report.formats import counted, day
from swardcast.report.plan_wording import FeedUnits, chance, money, span
from swardcast.report.wording import Figure, Verdict

CAUTION = "This is planning advice, not proof that you keep to the law."
HEADINGS = ("Paddock", "N", "Product", "When", "Response", "Range", "By", "Feed cost", "Pays")


class NitrogenWords:
    """A day's advice as text, in the farm's units."""

    def __init__(self, advice: NitrogenAdvice) -> None:
        self.advice, self.units = advice, FeedUnits.of(advice)
        self.mass = "lb" if self.units.imperial else "kg"
        self.rate_unit = f"{self.mass} N/{self.units.area_unit}"
        self.product_unit = f"{self.mass}/{self.units.area_unit}"
        self.to_spread = [row for row in advice.paddock_rows if row.kg_n_ha]
        self._stood_in = advice.method.startswith("twin, since")

    def verdict(self) -> Verdict:
        """Return what to do, and the deciding reason."""
        advice = self.advice
        if not advice.spread:
            return Verdict("Do not spread", self._until(advice.reason, advice.ask_again))
        weight = self.units.feed(advice.product_kg).removesuffix(" DM")
        return Verdict(
            f"Spread on {counted(len(self.to_spread), 'paddock')}",
            f"{advice.reason} It takes {weight} of {advice.product} on "
            f"{self.units.ground(advice.area_ha)}, for {money(advice.cost, advice.currency)}.",
        )

    def figures(self) -> list[Figure]:
        """Return the response, its cost against bought feed, and the chance that it pays."""
        advice, worth, mass = self.advice, self.advice.worth, self.mass
        would = "" if advice.spread else ", if spread"
        by = f"{self.response_range(worth)}, by {day(worth.arrives_by, advice.date)}"
        found = [
            Figure(f"Response{would}", f"{worth.response:.0f}", f"{mass} DM per {mass} N", by),
            Figure(
                "Cost of that grass",
                self.price(worth.feed_cost),
                f"per {mass} DM eaten",
                self._price_range(worth),
            ),
            Figure("Bought feed", self.price(advice.bought_feed_cost), f"per {mass} DM eaten", ""),
        ]
        if worth.chance_pays is not None and advice.cause not in LEGAL_CAUSES:
            likely, saving = chance(worth.chance_pays), f"{advice.least_chance:.0%} is needed"
            if advice.cause == "too risky" and likely == chance(advice.least_chance):
                likely = f"under {advice.least_chance:.0%}"
            if advice.spread:
                saving = f"saves about {money(advice.margin, advice.currency)}"
            found.append(Figure("Chance it pays", likely, "", saving))
        return found

    def notes(self) -> list[str]:
        """Return the advice's notes, after one on a metamodel that was not used."""
        method = self.advice.method
        return [f"The response is from the {method}."] * self._stood_in + self.advice.notes

    def cells(self, row: PaddockNitrogen) -> list[str]:
        """Return a paddock to spread, as under `HEADINGS`."""
        return [
            row.name,
            self.rate(row.kg_n_ha),
            self.rate(row.product_kg_ha),
            self.when(row),
            f"{row.response:.0f}",
            self.response_range(row),
            day(row.arrives_by, self.advice.date),
            self.price(row.feed_cost),
            "" if row.chance_pays is None else chance(row.chance_pays),
        ]

    def by_reason(self, *, advised: bool) -> dict[str, list[PaddockNitrogen]]:
        """Return the paddocks that get nitrogen, or those that do not, by their reasons."""
        groups = defaultdict(list)
        for row in self.advice.paddock_rows:
            if bool(row.kg_n_ha) == advised:
                groups[row.reason].append(row)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    def background(self) -> list[tuple[str, str]]:
        """Return the labelled facts that the advice rests on."""
        advice, units, law, mass = self.advice, self.units, self.advice.law, self.mass
        found = []
        if advice.need:
            found += self._need(advice.need)
        if advice.silage_wanted_kg:
            found.append(("Silage", f"{units.feed(advice.silage_wanted_kg)} is wanted."))
        guide = (
            f"At this growth DairyNZ's table gives {advice.guide_response:.0f} {mass} DM per "
            f"{mass} N, and only {units.farm_cover(advice.guide_extra_14_days)} {units.mass_unit} "
            "within two weeks."
        )
        if (needed := advice.worth.break_even_response) is not None:
            guide += f" It takes {needed:.1f} to match bought feed."
        soil_c = advice.soil_temperature_c
        soil = f"{soil_c * 1.8 + 32:.0f} °F" if units.imperial else f"{soil_c:.0f} °C"
        if advice.method == "metamodel":
            found.append(("Response", "From the farm's metamodel."))
        found += [("By hand", guide), ("Soil", f"About {soil}, by the model.")]
        found.append(("Limit", self._limit(law)))
        if law.closed_from and law.closed_to:
            first, last = (
                dt.date.fromisoformat(f"{COMMON_YEAR}-{each}")
                for each in (law.closed_from, law.closed_to)
            )
            assumed = ", as a precaution" if "closed" in law.assumed else ""
            found.append(("Closed", f"{day(first, first)} to {day(last, last)}{assumed}."))
        doubts = f"Not confirmed: {'; '.join(law.unconfirmed)}." if law.unconfirmed else ""
        rule = [f"{law.name}, as of {day(law.checked)}.", law.remark, doubts, CAUTION]
        return [*found, ("Rule", " ".join(filter(None, rule)))]

    def summary(self, most: int) -> str:
        """Return the advice in a line or two, naming up to `most` paddocks at each rate."""
        said = self._spreading(most) if self.advice.spread else ". ".join(self.verdict())
        return f"{said} This is by the twin, not the metamodel." if self._stood_in else said

    def _need(self, need: Need) -> list[tuple[str, str]]:
        """Say what the deficit counts, since the feed budget gives another figure."""
        feed, today = self.units.feed, self.advice.date
        until = day(need.until, today)
        if not need.starts:
            return [("Feed", f"No deficit is likely up to {until}.")]
        text = (
            f"With no nitrogen and no supplement, grass falls about {feed(need.deficit_kg)} short "
            f"in the {counted((need.until - today).days / 7, 'week')} to {until} "
            f"({feed(need.deficit_low)} to {feed(need.deficit_high)}), starting by "
            f"{day(need.starts, today)}."
        )
        if need.supplement_kg:
            text += f" Against that, the supplement now fed comes to {feed(need.supplement_kg)}."
        budget = (
            "The feed budget's figure differs. It runs to its own date, counts only what is short "
            "after the supplement now fed, and lets a surplus in one week make up for a deficit in "
            "another. Here every week has to reach the target for the mobs' whole appetite."
        )
        return [("Feed", text), ("Budget", budget)]

    def _spreading(self, most: int) -> str:
        advice, worth = self.advice, self.advice.worth
        names = defaultdict(list)
        for row in sorted(self.to_spread, key=lambda row: (row.spread_on, -row.kg_n_ha)):
            when = "" if row.spread_on == advice.date else f", {self.when(row)},"
            names[f"{self.rate(row.kg_n_ha)} {self.rate_unit}{when}"].append(row.name)
        where = "; ".join(f"{rate} on {listed(each, most)}" for rate, each in names.items())
        pays = "" if worth.chance_pays is None else f"; {chance(worth.chance_pays)} to pay"
        unknown = advice.law.limit_kg_n_ha is not None and advice.law.room_kg_n_ha is None
        return (
            f"Spread {where}. Response {worth.response:.0f} ({self.response_range(worth)}) by "
            f"{day(worth.arrives_by, advice.date)}, at {self.price(worth.feed_cost)} per "
            f"{self.mass} DM eaten against {self.price(advice.bought_feed_cost)} bought{pays}."
            f"{' Room under the limit is unknown.' if unknown else ''} Not before heavy rain."
        )

    def rate(self, kg_ha: float) -> str:
        """Return a rate, rounded down so that spreading it as shown cannot pass a limit."""
        rate = self.units.per_area(kg_ha)
        return f"{int(2 * rate) / 2:g}" if rate < 25 else str(int(rate))

    def price(self, per_kg: float | None) -> str:
        """Return the price of a kilogram or a pound of feed."""
        if per_kg is None:
            return "no grass"
        return f"{self.advice.currency}{per_kg * (KG_PER_LB if self.units.imperial else 1):.2f}"

    def when(self, row: PaddockNitrogen) -> str:
        """Return the days on which a paddock can be spread."""
        return span(row.spread_on, row.spread_by, self.advice.date) if row.spread_on else ""

    @staticmethod
    def response_range(worth: Worth) -> str:
        """Return the range of a response."""
        return f"{round(worth.response_low)} to {round(worth.response_high)}"

    def _price_range(self, worth: Worth) -> str:
        if worth.feed_cost_low is None:
            return ""
        high = (
            "or more" if worth.feed_cost_high is None else f"to {self.price(worth.feed_cost_high)}"
        )
        return f"{self.price(worth.feed_cost_low)} {high}"

    def _until(self, reason: str, again: dt.date | None) -> str:
        return f"{reason} Ask again on {day(again, self.advice.date)}." if again else reason

    def _limit(self, law: Law) -> str:
        if law.limit_kg_n_ha is None:
            return "None is known."
        where = "on every paddock" if law.limit_per == "paddock" else "averaged over the farm"
        text = (
            f"{self.rate(law.limit_kg_n_ha)} {self.rate_unit} of {COUNTS[law.limit_counts]}, "
            f"{where}, from {day(law.year_from)} to {day(law.year_to)}"
            f"{', as a precaution' if 'limit' in law.assumed else ''}."
        )
        if law.room_kg_n_ha is None or law.counted_kg_n_ha is None:
            return f"{text} The room left is unknown."
        text += f" The farm averages {self.units.whole(law.counted_kg_n_ha)}"
        room, subject = law.room_kg_n_ha, "and"
        if law.limit_per == "paddock":
            fullest = min(self.advice.paddock_rows, key=lambda row: row.room_kg_n_ha or 0)
            room, subject = fullest.room_kg_n_ha or 0, f"and the fullest paddock, {fullest.name},"
        return f"{text}, {subject} {f'has room for {self.rate(room)}' if room >= 0 else 'is over'}."
