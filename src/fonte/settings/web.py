"""The search engine that finds other makers' products, and the limits on fetching their pages."""

from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from fonte.settings.connections import DAY_SECONDS, http_url
from fonte.settings.section import Section


class WebSettings(Section):
    searxng: str = Field("", repr=False)
    brave_api_key: str = Field("", repr=False)
    brave_url: str = "https://api.search.brave.com/res/v1/web/search"
    pages: int = Field(4, ge=1, le=20)
    page_mb: PositiveInt = 8
    seconds: float = Field(10, gt=0, le=DAY_SECONDS)  # for the search, and again for the pages
    redirects: NonNegativeInt = 4
    allow_private: tuple[str, ...] = ()  # hosts that may be fetched although their address is not public

    @field_validator("searxng", "brave_url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        return url and http_url(url)

    @model_validator(mode="after")
    def _has_one_engine(self) -> Self:
        if bool(self.searxng) == bool(self.brave_api_key):
            raise ValueError("give either searxng or brave_api_key")
        return self
