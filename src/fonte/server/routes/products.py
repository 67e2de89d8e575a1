"""Products: completion, pages and cards; example questions; matching a list."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, UploadFile
from fastapi import Path as InPath

from fonte.answering.bounds import bounded
from fonte.curation.examples import examples as examples_for
from fonte.curation.showcase import ProductCard, ProductPage, product_page
from fonte.curation.showcase import cards as cards_of
from fonte.domain.request import storable
from fonte.errors import OutOfTimeError, UnreadableError, UsageError
from fonte.matching.lists import LongListError, Wanted, read_list
from fonte.matching.matcher import Match, match_list
from fonte.readers.tables import table_suffix
from fonte.server.service import Asker, Json, Served
from fonte.settings.reading import Limits

router = APIRouter(prefix="/v1", tags=["products"])
_LONGEST_CODE = 200
_MOST_ROWS, _LIST_MB = 1000, 2


@dataclass(frozen=True)
class Examples:
    questions: list[str]


@dataclass(frozen=True)
class Completion:
    code: str
    name: str


@dataclass(frozen=True)
class Completions:
    entities: list[Completion]


@dataclass(frozen=True)
class Cards:
    cards: list[ProductCard]


@dataclass(frozen=True)
class Matches:
    matches: list[Match]


@router.get("/examples", response_model=Examples)
async def examples(service: Served, principal: Asker, language: Annotated[str, Query(max_length=35)] = "en") -> Json:
    """Questions that the company's data answers for this user."""
    wanted = language.lower().partition("-")[0]
    return Json(Examples(await service.timed(lambda: examples_for(service.session, principal, wanted))))


@router.get("/entities", response_model=Completions)
def complete(
    service: Served,
    principal: Asker,
    prefix: Annotated[str, Query(max_length=_LONGEST_CODE)] = "",
    limit: Annotated[int, Query(ge=1, le=50)] = 8,
) -> Json:
    """The products whose code starts with a prefix."""
    found = service.context(principal).view.products.starting(storable(prefix), limit)
    return Json(bounded(Completions([Completion(product.code, product.name) for product in found])))


@router.get("/entities/{code:path}", response_model=ProductPage)
async def entity(code: Annotated[str, InPath(max_length=_LONGEST_CODE)], service: Served, principal: Asker) -> Json:
    """A product with its attributes, relations and documents."""
    found = await service.timed(lambda: product_page(storable(code), service.context(principal)))
    if not found:
        raise HTTPException(404, "No single product has that code.")
    return Json(found)


@router.get("/cards", response_model=Cards)
async def cards(code: Annotated[list[str], Query(max_length=50)], service: Served, principal: Asker) -> Json:
    """Several products in brief. An unknown code is left out."""
    codes = [storable(typed) for typed in code if len(typed) <= _LONGEST_CODE]
    return Json(Cards(await service.timed(lambda: list(cards_of(codes, service.context(principal).view)))))


@router.post("/match", response_model=Matches)
async def match(file: UploadFile, service: Served, principal: Asker) -> Json:
    """Our product for each row of a customer's or a competitor's list."""

    def matched() -> Matches:
        context = service.context(principal)
        rows = _rows(file, context.settings.limits)
        if not context.view.products.all_keys(1):
            raise UsageError("There are no products to match against.")
        return Matches(match_list(rows, context))

    try:
        return Json(await service.timed(matched, lambda settings: settings.limits.match_seconds))
    except OutOfTimeError:
        raise OutOfTimeError(
            "The list was not matched in time (limits.match_seconds). Try again, split it, or use `fonte match`."
        ) from None


def _rows(file: UploadFile, limits: Limits) -> list[Wanted]:
    too_long = f"A list may have {_MOST_ROWS:,} rows and {_LIST_MB} MB. Split it, or use `fonte match`."
    if (file.size or 0) > _LIST_MB << 20:
        raise HTTPException(413, too_long)
    with TemporaryDirectory() as folder:
        path = Path(folder, f"list{table_suffix(file.filename or '') or ''}")
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        try:
            small = limits.model_copy(update={"unpacked_mb": min(limits.unpacked_mb, 4 * _LIST_MB)})
            return read_list(path, small, _MOST_ROWS)
        except LongListError:
            raise HTTPException(413, too_long) from None
        except (UsageError, UnreadableError) as error:
            raise UsageError(str(error).replace(str(path), "The file")) from None
