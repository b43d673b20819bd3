"""A site's fitted parameters, and their file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError, model_validator

from swardcast.drafts import replacing
from swardcast.errors import InputError
from swardcast.growth.parameters import RANGES
from swardcast.ranges import Z_80
from swardcast.tables.cells import quoted

DRAWS = 128
LARGEST_FILE_BYTES = 5_000_000


class Calibration(BaseModel, frozen=True, allow_inf_nan=False):
    """A site's parameters: the most probable values, and equally likely sets around them."""

    format: Literal["swardcast growth calibration 1"] = "swardcast growth calibration 1"
    site: str
    measurements: int
    best: dict[str, float]
    draws: dict[str, Annotated[list[float], Field(min_length=DRAWS, max_length=DRAWS)]]
    rmse_before: dict[str, float]  # by variable, on the measurements that were fitted
    rmse_after: dict[str, float]

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if not self.best or self.best.keys() != self.draws.keys():
            raise ValueError("best and draws must name the same parameters")
        for name, best in self.best.items():
            if name not in RANGES:
                raise ValueError(f"{quoted(name)} is not a parameter")
            low, high = RANGES[name]
            if not all(low <= value <= high for value in (best, *self.draws[name])):
                raise ValueError(f"{name} must be from {low:g} to {high:g}")
        return self

    def members(self) -> dict[str, NDArray[np.float64]]:
        """Return the draws as changes to `Parameters`, one for each member."""
        return {name: np.array(values) for name, values in self.draws.items()}

    def expected(
        self, members: NDArray[np.float64], variables: Iterable[str]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the mean of each row's predictions by `members`, and half its 80 % range.

        The range is that of a new measurement, and NaN for a variable that was not fitted.
        """
        error = [self.rmse_after.get(name, np.nan) for name in variables]
        return members.mean(axis=1), Z_80 * np.hypot(members.std(axis=1), error)

    def summary(self) -> list[dict[str, str | float]]:
        """Return each parameter's best value and its 80 % range."""
        ranges = {name: np.quantile(values, (0.1, 0.9)) for name, values in self.draws.items()}
        return [
            {"name": name, "value": self.best[name], "low": float(low), "high": float(high)}
            for name, (low, high) in ranges.items()
        ]

    def save(self, path: str | Path) -> None:
        """Write the calibration as JSON."""
        with replacing(Path(path)) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote."""
        mend = "Give a file that `swardcast growth calibrate` wrote."
        if Path(path).stat().st_size > LARGEST_FILE_BYTES:
            most = f"{LARGEST_FILE_BYTES // 10**6} MB"
            raise InputError(f"{path} is over {most}, too large to be a calibration.\n{mend}")
        try:
            return cls.model_validate_json(Path(path).read_text("utf-8-sig", errors="replace"))
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise InputError(f"{path} is not a calibration ({cause}).\n{mend}") from None
