"""Databases and HTTP APIs, and the queries that may run on them."""

from pydantic import Field

from fonte.settings.section import Section


class Import(Section):
    database: str = ""
    sql: str = ""
    roles: tuple[str, ...] = ()


class LiveQuery(Section):
    database: str = ""
    sql: str = ""
    roles: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    parameters: dict[str, str] = Field(default_factory=dict)
