"""Writes canvases, and fills and checks the boards made from them."""

import json
from itertools import combinations
from pathlib import Path

from typer.testing import CliRunner

from fonte.cli import app
from fonte.readers.canvas import read_canvas

VAULT = Path(__file__).parent / "data/vault"


def study(store, *arguments, plain=False):
    """What the command prints: its JSON, or with `plain` its text."""
    words = ["study", *map(str, arguments), "--store", str(store), *([] if plain else ["--json"])]
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output if plain else json.loads(result.stdout)


def draw(path, *cards, edges=()):
    """A card is a colour and a text. An edge is two cards' places, and maybe a label."""
    box = {"type": "text", "y": 0, "width": 300, "height": 100}
    nodes = [{"id": str(n), "x": 400 * n, "color": color, "text": text, **box} for n, (color, text) in enumerate(cards)]
    keys = ("fromNode", "toNode", "label")
    joined = [{"id": f"e{n}", **dict(zip(keys, map(str, edge), strict=False))} for n, edge in enumerate(edges)]
    path.write_text(json.dumps({"nodes": nodes, "edges": joined}))
    return path


def questions(board):
    """Their texts, by concept."""
    canvas = read_canvas(board)
    concepts = canvas.extra["fonte"]["concepts"]
    return {each["name"]: [canvas.node(asked["node"]).text for asked in each["questions"]] for each in concepts}


def fill(board, answers):
    """Each answer goes under the one question that has these words."""
    top = json.loads(board.read_bytes())
    nodes = {node["id"]: node for node in top["nodes"]}
    for words, answer in answers.items():
        (edge,) = (edge for edge in top["edges"] if words in nodes[edge["fromNode"]]["text"])
        nodes[edge["toNode"]]["text"] = answer
    board.write_text(json.dumps(top))


def shown(board):
    return "\n".join(node.text + node.label for node in read_canvas(board).nodes)


def assert_tidy(board):
    """Valid JSON Canvas, in which no two cards or groups overlap, and all cards but the title are in a group."""
    canvas = read_canvas(board)
    assert not canvas.warnings
    groups, cards = ([node for node in canvas.nodes if node.type == kind] for kind in ("group", "text"))
    for a, b in (*combinations(groups, 2), *combinations(cards, 2)):
        assert a.x + a.width <= b.x or b.x + b.width <= a.x or a.y + a.height <= b.y or b.y + b.height <= a.y
    assert all(canvas.group_of(card) for card in cards[1:])
