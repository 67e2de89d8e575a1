"""Which encoders run, and how passages are searched, reranked and graded."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from fonte.settings.section import Section

Share = Annotated[float, Field(ge=0, le=1)]


class EncoderSettings(Section):
    """Each model is a name on the Hugging Face hub, or a local folder."""

    embedder: str = "ibm-granite/granite-embedding-107m-multilingual"
    reranker: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    threads: PositiveInt | None = None  # by default one a core, up to 8


class RetrievalSettings(Section):
    candidates: PositiveInt = 20  # from each source
    results: PositiveInt = 10

    tries: PositiveInt = 3
    retry_wait_seconds: NonNegativeFloat = 0.2  # doubles after each try
    deadline_seconds: PositiveFloat = 30

    fusion: Literal["rrf", "weighted", "cascade"] = "rrf"
    rrf_k: NonNegativeInt = 60
    graph_weight: NonNegativeFloat = 0.7
    documents_weight: NonNegativeFloat = 0.3
    cascade_count: PositiveInt = 5
    cascade_score: float = 0.7

    rerank_first: PositiveInt = 4
    rerank_depth: PositiveInt = 10
    rerank_stop: float = 4.0  # a logit this high ends the reading before that depth...
    rerank_lead: PositiveFloat = 4.0  # ...and so does a positive one this far ahead of the rest
    rank_weight: NonNegativeFloat = 0.8  # how much the fused rank still counts beside the cross-encoder

    grade_by: Literal["best", "mean"] = "best"
    grade_top: PositiveInt = 5  # how many passages "mean" covers
    grade_high: Share = 0.6
    grade_medium: Share = 0.4
    calibration_slope: PositiveFloat = 0.3  # this and the intercept are fitted to the default reranker
    calibration_intercept: float = -0.55

    rewrites: NonNegativeInt = 2
    rewrite_depth: PositiveInt = 1  # new candidates that a rewritten query may send to the cross-encoder
    feedback_passages: PositiveInt = 3
    feedback_terms: NonNegativeInt = 4

    @model_validator(mode="after")
    def _grades_in_order(self) -> Self:
        if self.grade_medium > self.grade_high:
            raise ValueError("grade_medium cannot be above grade_high")
        return self
