"""Whether a new dressing corrects one stored for that paddock and day, or is another."""

import re
from math import isclose

from swardcast.farm.products import product_named
from swardcast.farm.records import Fertiliser
from swardcast.tables.cells import key


def corrects(new: Fertiliser, old: Fertiliser) -> bool | None:
    """Return whether `new` takes the place of `old`, or None if it could be either.

    One changed cell is a correction, unless it is the product: two are often spread at one rate.
    """
    if key(new.product) == key(old.product):
        return True
    if not (new.kg_n_ha and old.kg_n_ha):
        return False
    same_nitrogen = isclose(new.kg_n_ha, old.kg_n_ha, rel_tol=0.02)
    if not (new.product and old.product):
        return same_nitrogen or None
    if _without_grade(new.product) == _without_grade(old.product):
        return True
    if new.rate is None or old.rate is None:
        return None if same_nitrogen else False
    return None if (new.rate, new.rate_unit) == (old.rate, old.rate_unit) else False


def _without_grade(name: str) -> tuple[str, float | None]:
    """Return what "urea" and "Urea 46% N" have in common, and "protected urea" has not."""
    return key(re.sub(r"[\d.,]+\s*%(\s*[nN]\b)?", "", name)), product_named(name).n_percent
