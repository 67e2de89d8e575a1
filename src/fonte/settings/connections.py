"""Databases and HTTP APIs, and the queries that may run on them."""

import re
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from fonte.settings.section import Section

# Quotations, comments and casts match first, so that a colon or semicolon inside one is only text.
SQL_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|--.*|/\*[\s\S]*?\*/|::|(?<![\w\\]):(?P<bind>[A-Za-z_]\w*)|(?P<end>;)""")
PATH_BIND = re.compile(r"(?<!\$)\{(?P<bind>[^{}]*)\}")
PRINCIPAL = "user_"  # a value with this prefix comes from the user's settings, never from the question
DAY_SECONDS = 86_400


def http_url(url: str) -> str:
    if not url.lower().startswith(("http://", "https://", "${")):
        raise ValueError("should start with http:// or https://")
    return url


def _binds(sql: str, path: str) -> frozenset[str]:
    in_sql = (token["bind"] for token in SQL_TOKEN.finditer(sql) if token["bind"])
    return frozenset((*in_sql, *PATH_BIND.findall(path)))


class Api(Section):
    base_url: str = Field(repr=False)
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    reply_mb: PositiveInt = 32

    @field_validator("base_url")
    @classmethod
    def _is_a_base(cls, url: str) -> str:
        if "?" in url:
            raise ValueError("the part from ? on belongs in each query's path")
        return http_url(url)


class Query(Section):
    database: str = ""
    sql: str = ""
    api: str = ""
    path: str = Field("", repr=False)
    data: str = ""  # dotted path to the value or the rows in the API's reply
    fields: dict[str, str] = Field(default_factory=dict)  # column to dotted path within a row; absent: all
    roles: tuple[str, ...] = ()
    seconds: float = Field(5, gt=0, le=DAY_SECONDS)
    rows: PositiveInt = 100

    @property
    def system(self) -> str:
        return self.database or self.api

    @property
    def binds(self) -> frozenset[str]:
        return _binds(self.sql, self.path)

    @model_validator(mode="after")
    def _runs_in_one_place(self) -> Self:
        on_database = self.database and self.sql.strip() and not (self.api or self.path or self.data or self.fields)
        if not on_database and not (self.api and self.path and not (self.database or self.sql)):
            raise ValueError("give either database and sql, or api and path (with data and fields, if needed)")
        if re.match(r"\w+://", self.path):
            raise ValueError("path should be only what follows the API's base_url")
        if ";" in SQL_TOKEN.sub(lambda token: token["end"] or "", self.sql).strip().removesuffix(";"):
            raise ValueError("sql should be one statement")
        return self


class Paging(Section):
    by: Literal["page", "offset", "link", "cursor"]
    parameter: str = ""  # in the URL; absent: named like `by`
    start: NonNegativeInt | None = None  # absent: page 0 if there is one, else 1; offset 0
    next: str = ""  # dotted path to the next page's URL or cursor; absent: a link by any common convention

    @model_validator(mode="after")
    def _cursor_has_a_place(self) -> Self:
        if self.by == "cursor" and not self.next:
            raise ValueError("next should say where the reply has the cursor")
        return self


class Import(Query):
    paging: Paging | None = None
    not_paging: tuple[str, ...] = ()  # dotted paths and headers that only look like a total, a next page or an error
    exactly: PositiveInt | None = None  # a round number of rows that is known to be the whole list
    seconds: float = Field(300, gt=0, le=DAY_SECONDS)  # for each batch of rows
    rows: PositiveInt = 10_000_000

    @model_validator(mode="after")
    def _needs_no_question(self) -> Self:
        if self.binds:
            raise ValueError(f'an import has no question to take "{min(self.binds)}" from')
        if self.paging and not self.api:
            raise ValueError("paging is for an api")
        return self


class LiveQuery(Query):
    examples: tuple[str, ...] = ()
    parameters: dict[str, str] = Field(default_factory=dict)  # name to the pattern that finds it in a question
    staff: "LiveQuery | None" = None  # for roles that name the customer in the question

    @model_validator(mode="before")
    @classmethod
    def _staff_inherits(cls, given: Any) -> Any:
        """The variant states only what differs. Its roles and its statement are always its own."""
        if not isinstance(given, dict) or not isinstance(staff := given.get("staff"), dict):
            return given
        shared = ["seconds", "rows", "examples"]
        if "api" not in staff and "database" not in staff:
            shared += ["database", "api", "data", "fields"]
        staff = {key: given[key] for key in shared if key in given} | staff
        general, own = given.get("parameters", {}), staff.get("parameters", {})
        if isinstance(general, dict) and isinstance(own, dict):
            used = _binds(str(staff.get("sql", "")), str(staff.get("path", "")))
            staff["parameters"] = {name: pattern for name, pattern in general.items() if name in used} | own
        return given | {"staff": staff}

    @field_validator("parameters")
    @classmethod
    def _patterns_work(cls, parameters: dict[str, str]) -> dict[str, str]:
        for name, pattern in parameters.items():
            if name.lower().startswith(PRINCIPAL):
                raise ValueError(f'"{name}" cannot be taken from a question: {PRINCIPAL}* values come from [users]')
            try:
                matches_nothing = re.compile(pattern).fullmatch("")
            except (re.error, OverflowError) as error:
                raise ValueError(f'"{name}" is not a regular expression ({error})') from None
            if matches_nothing:
                raise ValueError(f'"{name}" matches empty text, so every question would have it')
        return parameters

    @model_validator(mode="after")
    def _every_bind_has_a_value(self) -> Self:
        valid = ["code", "serial", *self.parameters]
        if unknown := [name for name in self.binds if name not in valid and not name.startswith(PRINCIPAL)]:
            names = ", ".join([*valid, f"{PRINCIPAL}*"])
            raise ValueError(f'nothing gives a value to "{min(unknown)}" (valid: {names}; add others to parameters)')
        if self.staff and not self.staff.roles:
            raise ValueError("staff needs roles, or anyone could ask about any customer")
        if self.staff and self.staff.staff:
            raise ValueError("staff cannot have a staff variant of its own")
        return self


def named_queries(imports: dict[str, Import], live: dict[str, LiveQuery]) -> dict[str, Query]:
    """Every query, by its place in the settings."""
    named: dict[str, Query] = {f"imports.{name}": query for name, query in imports.items()}
    for name, query in live.items():
        named[f"live.{name}"] = query
        if query.staff:
            named[f"live.{name}.staff"] = query.staff
    return named
