import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fonte.errors import UnreadableError
from fonte.readers.canvas import MOST_ITEMS, MOST_MB, dump_canvas, parse_canvas, read_canvas

BOX = {"x": 0, "y": 0, "width": 10, "height": 10}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
UNKNOWN = st.dictionaries(st.text(max_size=4).map("_{}".format), VALUES, max_size=2)
WORDS = st.text(min_size=1, max_size=8)
CONTENT = st.one_of(
    st.fixed_dictionaries({"type": st.just("text"), "text": st.text(max_size=8)}),
    st.fixed_dictionaries({"type": st.just("file"), "file": WORDS}, optional={"subpath": WORDS.map("#{}".format)}),
    st.fixed_dictionaries({"type": st.just("link"), "url": WORDS}, optional={"color": st.sampled_from("123456")}),
    st.fixed_dictionaries({"type": st.just("group")}, optional={"label": WORDS, "background": WORDS}),
)


def text_node(id_, **keys):
    return {"id": id_, "type": "text", "text": id_, **BOX, **keys}


def parsed(nodes, edges=()):
    return parse_canvas(json.dumps({"nodes": nodes, "edges": edges}))


@st.composite
def canvases(draw):
    ids = draw(st.lists(WORDS, min_size=1, max_size=4, unique=True))
    nodes = [{"id": id_, **BOX, **draw(CONTENT), **draw(UNKNOWN)} for id_ in ids]
    ends = st.fixed_dictionaries(
        {"fromNode": st.sampled_from(ids), "toNode": st.sampled_from(ids)},
        optional={"label": WORDS, "fromSide": st.just("top"), "toEnd": st.just("none")},
    )
    edges = [{"id": str(n), **draw(ends), **draw(UNKNOWN)} for n in range(draw(st.integers(0, 3)))]
    return {"nodes": nodes, "edges": edges, **draw(UNKNOWN)}


@given(canvases())
def test_a_round_trip_keeps_every_key(top):
    canvas = parse_canvas(json.dumps(top))
    assert not canvas.warnings
    assert json.loads(dump_canvas(canvas)) == top


@given(canvases(), st.data())
def test_a_damaged_item_never_stops_the_rest(top, data):
    item = data.draw(st.sampled_from(top["nodes"] + top["edges"]))
    item[data.draw(st.sampled_from(sorted(item)))] = data.draw(VALUES | st.floats())
    canvas = parse_canvas(json.dumps(top))
    assert len(canvas.nodes + canvas.edges + canvas.warnings) == len(top["nodes"] + top["edges"])
    assert parse_canvas(dump_canvas(canvas)) == canvas


def test_what_is_left_out_is_named():
    nodes = [text_node("a"), text_node("a"), text_node("b", x="left"), {"id": "c", "type": "file", **BOX}]
    canvas = parsed(nodes, [{"id": "e", "fromNode": "a", "toNode": "gone"}])
    assert ([node.id for node in canvas.nodes], canvas.edges) == (["a"], ())
    assert canvas.warnings == (
        "node 2 is left out: an earlier node has the same id, 'a'",
        'node 3 is left out: its "x" is not a number of pixels',
        'node 4 is left out: it has no "file"',
        "edge 1 is left out: it joins the node 'gone', which is missing",
    )


def test_the_smallest_enclosing_group_holds_a_node():
    groups = [{"id": f"g{size}", "type": "group", **BOX, "width": size, "height": size} for size in (90, 20)]
    canvas = parsed([*groups, text_node("in"), text_node("astride", x=15), text_node("out", x=85)])
    holders = [canvas.group_of(node) for node in canvas.nodes]
    assert [group and group.id for group in holders] == [None, "g90", "g20", "g90", None]


def test_half_an_emoji_can_be_written_back():
    canvas = parsed([text_node("a", text="轴承\ud83d")])
    assert parse_canvas(dump_canvas(canvas).encode().decode()) == canvas


@pytest.mark.parametrize("data", [b"", b"\n", b"{}", b"\xef\xbb\xbf{}"])
def test_an_empty_file_is_an_empty_canvas(tmp_path, data):
    (tmp_path / "new.canvas").write_bytes(data)
    assert read_canvas(tmp_path / "new.canvas").nodes == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"nodes": [', "not valid JSON"),
        ("[]", "not a canvas"),
        ('{"nodes": {}}', "not a list"),
        ("[" * 100_000, "nested"),
        ('{"a":' * 60 + "1" + "}" * 60, "nested"),
        (json.dumps({"edges": [0] * (MOST_ITEMS + 1)}), "more than 10,000 edges"),
        (" " * (MOST_MB * 2**20 + 1), "larger than"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_no_canvas_is_refused(tmp_path, text, cause):
    (tmp_path / "a.canvas").write_text(text)
    with pytest.raises(UnreadableError, match=cause):
        read_canvas(tmp_path / "a.canvas")
