"""Says how likely it is that the passages found hold the answer."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from fonte.domain.search import Candidate
from fonte.settings.retrieval import RetrievalSettings

Grade = Literal["high", "medium", "low"]


def calibrated(logit: float, settings: RetrievalSettings) -> float:
    """The chance that a search whose best passage has this cross-encoder logit has found the answer."""
    # The logistic function, in a form that cannot overflow.
    return (1 + math.tanh((settings.calibration_slope * logit + settings.calibration_intercept) / 2)) / 2


def grade(candidates: Sequence[Candidate], settings: RetrievalSettings) -> tuple[Grade, float]:
    logits = sorted((candidate.logit for candidate in candidates if candidate.logit is not None), reverse=True)
    if not logits:
        return "low", 0.0
    count = 1 if settings.grade_by == "best" else settings.grade_top
    score = fmean(calibrated(logit, settings) for logit in logits[:count])
    if score >= settings.grade_high:
        return "high", score
    return "medium" if score >= settings.grade_medium else "low", score
