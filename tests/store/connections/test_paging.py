"""An import over HTTP has every row, or fails."""

import itertools
import time
from email.utils import formatdate

import pytest
from servers import Response

from fonte.errors import SourceError

ROWS = [{"sku": f"P{number:02}"} for number in range(25)]
CODES = [row["sku"] for row in ROWS]
ITEMS = "data = 'items'\n"
BY_PAGE = "paging = {by = 'page'}\n"


@pytest.fixture
def imported(company, sites):
    site = sites()

    def read(route, settings="", query=""):
        site.routes["/v1/products"] = route
        api = f"[apis.pim]\nbase_url = '{site.url}/v1'\n[imports.q]\napi = 'pim'\npath = 'products{query}'\n"
        return [row.cells[0] for row in company(api + settings).import_table("q").rows]

    return read


def page(request, first=1, size=10, rows=ROWS):
    """A page before the first is the first."""
    return rows[max(int(request.query.get("page", first)) - first, 0) * size :][:size]


def linked(envelope):
    """`envelope` makes the reply from the rows and the next page's URL, which is None at the end."""

    def route(request):
        start = int(request.query.get("from", 0))
        return envelope(ROWS[start:][:10], f"/v1/products?from={start + 10}" if start < 20 else None)

    return route


@pytest.mark.parametrize("paging", ["", "paging = {by = 'link'}", "paging = {by = 'link', next = 'odata.nxtLink'}"])
@pytest.mark.parametrize(
    ("data", "envelope"),
    [
        ("value", lambda rows, url: {"value": rows} | ({"@odata.nextLink": url} if url else {})),
        ("d.results", lambda rows, url: {"d": {"results": rows, "__next": url}}),
        ("results", lambda rows, url: {"results": rows, "count": 25, "next": url}),
        ("data", lambda rows, url: {"data": rows, "links": {"next": url}}),
        ("_embedded.all", lambda rows, url: {"_embedded": {"all": rows}, "_links": {"next": {"href": url}}}),
        ("items", lambda rows, url: {"items": rows, "links": [{"rel": "next", "href": url}] if url else []}),
        ("hydra:member", lambda rows, url: {"hydra:member": rows, "hydra:view": {"hydra:next": url}}),
        ("records", lambda rows, url: {"records": rows, "done": not url, "nextRecordsUrl": url}),
        ("data", lambda rows, url: {"data": rows, "paging": {"cursors": {"after": "a"}, "next": url}}),
        ("", lambda rows, url: Response(rows, headers={"Link": f'<{url}>; rel="Next last"'} if url else {})),
    ],
)
def test_a_next_link_is_followed_unasked(imported, paging, data, envelope):
    assert imported(linked(envelope), f"data = '{data}'\n{paging}") == CODES


def hal(request):
    rows = page(request, first=0)
    return {"_links": {"self": {"href": "/"}}} | ({"_embedded": {"all": rows}} if rows else {})


def cursor(request):
    start = int(request.query.get("token", "t0")[1:])
    return {"items": ROWS[start:][:10], "meta": {"next_cursor": f"t{start + 10}" if start < 20 else ""}}


def refusing(status):
    return lambda request: Response(status=status) if request.query["page"] == "0" else page(request)


@pytest.mark.parametrize(
    ("settings", "query", "route"),
    [
        (BY_PAGE, "", page),
        (BY_PAGE, "", lambda r: page(r) or Response(status=404)),
        (BY_PAGE, "", lambda r: page(r) or Response(status=400)),
        (BY_PAGE, "", lambda r: page(r) or ROWS[20:]),
        (BY_PAGE, "", lambda r: page(r) or ROWS[:10]),
        (BY_PAGE, "", lambda r: page(r, size=5) or Response({"code": "rest_post_invalid_page_number"}, 400)),
        (BY_PAGE, "", lambda r: Response(rows := page(r, size=5), 200 if rows else 400, {"X-WP-Total": "25"})),
        (BY_PAGE, "", refusing(400)),
        ("paging = {by = 'page', start = 1}", "", refusing(500)),
        (BY_PAGE, "", lambda r: page(r, first=0)),
        (BY_PAGE, "", lambda r: page(r, first=0, size=100) or Response(status=404)),
        ("paging = {by = 'page', start = 1}", "", lambda r: page(r, first=0)),
        ("data = '_embedded.all'\n" + BY_PAGE, "", hal),
        (BY_PAGE, "?per_page=100", page),
        (ITEMS + BY_PAGE, "", lambda r: {"items": page(r), "count": len(page(r))}),
        ("paging = {by = 'offset', parameter = '$skip'}", "?$top=100", lambda r: ROWS[int(r.query["$skip"]) :][:10]),
        (ITEMS + "paging = {by = 'cursor', next = 'meta.next_cursor', parameter = 'token'}", "", cursor),
        (ITEMS + "paging = {by = 'link', next = 'on'}", "", linked(lambda rows, url: {"items": rows, "on": url})),
        ("", "?limit=1000", ROWS),
        ("", "", lambda _: [row | {"at": time.monotonic_ns()} for row in ROWS]),
        (ITEMS, "?limit=25", {"items": ROWS, "has_more": False, "next_update": "2027-01-01"}),
        (ITEMS, "?limit=25", {"items": ROWS, "total": 25}),
        (ITEMS + "not_paging = ['total']", "", {"items": ROWS, "total": 9950}),
    ],
)
def test_every_row_is_read_once(imported, settings, query, route):
    assert imported(route, settings, query) == CODES


def shrinking(request):
    """The first row is deleted after page 1, so P10 moves up to it."""
    rows = ROWS if request.query["page"] == "1" else ROWS[1:]
    return {"items": page(request, rows=rows), "total": len(rows)}


def skipping(request):
    return page(request, size=int(request.query["limit"]))[:10]


def up_to_20(then):
    return lambda request: {"items": page(request)} if int(request.query["page"]) < 3 else then


@pytest.mark.parametrize(
    ("settings", "query", "route", "cause"),
    [
        (ITEMS, "", {"items": ROWS[:7], "meta": {"total_count": 25}}, "7 rows were read, but meta.total_count says 25"),
        ("", "", Response(ROWS[:7], headers={"X-Total-Count": "25"}), "says 25"),
        ("", "", Response(ROWS[:7], 206, {"Content-Range": "0-6/25"}), "says 25"),
        ("", "", Response(ROWS[:7], 206), "HTTP 206"),
        ("", "", Response([], 202), "HTTP 202"),
        ("", "", b"", "empty"),
        (ITEMS, "", {"items": ROWS[:7], "totalPages": 4}, "1 of 4 pages"),
        (ITEMS, "", {"items": ROWS[:7], "has_more": True}, "has_more says"),
        (ITEMS, "", {"items": ROWS[:7], "nextPageToken": "abc"}, "nextPageToken says"),
        (ITEMS, "", {"items": ROWS[:7], "offset": "itr/rec"}, "offset may name"),
        (ITEMS + "paging = {by = 'cursor', next = 'nxt'}", "", cursor, "meta.next_cursor says"),
        (
            ITEMS + "paging = {by = 'link', next = 'no'}",
            "",
            linked(lambda rows, url: {"items": rows, "on": url}),
            "on leads",
        ),
        (ITEMS + BY_PAGE, "", lambda r: {"items": page(r), "more": True} if page(r) else Response(status=404), "404"),
        ("", "?limit=7", ROWS[:7], "fill a page"),
        ("", "?limit=1000", page, "page=2 gives other rows"),
        ("", "", lambda r: ROWS[int(r.query.get("offset", 0)) :][:10], "offset=10 gives other rows"),
        (ITEMS, "", {"items": ROWS[:7], "next": "/v1/products?a=1"}, "never end"),
        (ITEMS, "", {"items": [{"sku": "A", "Prices@odata.nextLink": "?a"}]}, "within a row"),
        ("paging = {by = 'page', parameter = 'pgae'}", "", page, "repeated"),
        (ITEMS + "paging = {by = 'page', parameter = 'p'}", "", {"items": ROWS[:10], "total": 10}, "repeated"),
        (BY_PAGE, "", lambda r: page(r, rows=ROWS[:10] + ROWS[9:24]), "on two pages"),
        (BY_PAGE, "?limit=20", skipping, "limit=10"),
        (BY_PAGE, "", refusing(500), "set start"),
        (BY_PAGE, "", Response(status=404), "HTTP 404"),
        (ITEMS + BY_PAGE, "", shrinking, "changed while"),
        (ITEMS + BY_PAGE, "", up_to_20({"items": ROWS[10:20]}), "repeated"),
        (ITEMS + BY_PAGE, "", up_to_20(Response({"error": "result window is too large"}, 400)), "HTTP 400"),
        (ITEMS + BY_PAGE, "", up_to_20(Response(status=503)), "HTTP 503"),
        (ITEMS + BY_PAGE, "", up_to_20({"message": "Slow down"}), 'no "items"'),
        (ITEMS + BY_PAGE, "", up_to_20({"items": [], "success": False}), "reports a failure"),
        (ITEMS + BY_PAGE, "", up_to_20({"items": [], "hasMore": True}), "a page is empty"),
        (ITEMS + BY_PAGE, "", up_to_20(b""), "empty"),
        (BY_PAGE + "rows = 15", "", page, "more than 15 rows"),
    ],
)
def test_a_list_that_may_be_incomplete_fails(imported, settings, query, route, cause):
    with pytest.raises(SourceError, match=f"^pim: (?!pim).*{cause}"):
        imported(route, settings, query)


@pytest.mark.parametrize("route", [{"items": []}, {"total": 0}, Response(status=204)])
@pytest.mark.parametrize("paging", ["", BY_PAGE])
def test_an_empty_list_is_no_fault(imported, route, paging):
    assert imported(route, ITEMS + paging) == []


def test_retry_after_is_obeyed_more_often_than_tries_allows(imported):
    told = ["0", "0", formatdate(time.time() - 5, usegmt=True), "1"]
    replies = itertools.chain((Response(status=429, headers={"Retry-After": wait}) for wait in told), [ROWS[:7]])
    times = []
    assert imported(lambda _: times.append(time.monotonic()) or next(replies)) == CODES[:7]
    assert times[-1] - times[-2] >= 1


def test_a_pause_beyond_the_time_limit_is_named(imported):
    with pytest.raises(SourceError, match="pause of 3600 s"):
        imported(Response(status=503, headers={"Retry-After": "3600"}))


def test_a_list_that_ends_at_a_round_number_fails_until_that_is_confirmed(imported):
    rows = [{"sku": f"P{number}"} for number in range(101)]
    for route, paging in ((lambda _: rows[:100], ""), (lambda asked: page(asked, size=50, rows=rows[:100]), BY_PAGE)):
        with pytest.raises(SourceError, match="set exactly = 100"):
            imported(route, paging)
        assert len(imported(route, paging + "exactly = 100")) == 100
    assert len(imported(lambda _: {"items": rows[:100], "total": 100}, ITEMS)) == 100
    assert len(imported(lambda _: rows)) == 101


def test_a_default_page_size_with_no_paging_is_noticed(imported):
    with pytest.raises(SourceError, match="limit=21 gives more rows"):
        imported(lambda request: ROWS[: int(request.query.get("limit", 20))])
