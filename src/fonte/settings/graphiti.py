"""An existing Graphiti graph, searched as part of a user's memory."""

from typing import Annotated, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from fonte.settings.connections import DAY_SECONDS, http_url
from fonte.settings.section import Section

Groups = tuple[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], ...]  # to Graphiti, an empty id means all groups


class GraphitiSettings(Section):
    neo4j: str = Field("", repr=False)
    falkordb: str = Field("", repr=False)
    kuzu: str = ""  # a relative path starts at the company's folder
    database: str = ""
    seconds: float = Field(5, gt=0, le=DAY_SECONDS)

    groups: dict[Annotated[str, Field(min_length=1)], Groups] = Field(default_factory=dict)  # by user
    local_groups: Groups = ()

    # The graph's own embedder, at an OpenAI-compatible endpoint. Without it, the search is by keyword alone.
    embedder_url: str = Field("", repr=False)
    embedder_model: str = ""
    embedder_api_key: str = Field("", repr=False)
    dimensions: PositiveInt = 1024  # Graphiti cuts vectors to this length

    @field_validator("embedder_url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        return url and http_url(url)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(map(bool, (self.neo4j, self.falkordb, self.kuzu))) != 1:
            raise ValueError("give one of neo4j, falkordb and kuzu")
        if bool(self.embedder_url) != bool(self.embedder_model):
            raise ValueError("give both embedder_url and embedder_model, or neither")
        return self

    def groups_of(self, owner: str) -> tuple[str, ...]:
        return self.groups.get(owner, ()) if owner else self.local_groups
