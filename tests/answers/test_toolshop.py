"""The invented distributor's questions, as a guard against regressions."""

import json
from pathlib import Path

QUESTIONS = Path(__file__).parents[1] / "data/toolshop/questions.jsonl"


def holds(expect, answer):
    codes = [result.code for result in answer.results]
    cited = {(evidence.source.file, evidence.source.page) for evidence in answer.evidence}
    files = {file for file, _ in cited}
    text = answer.answer.lower().replace(",", ".")
    return (
        answer.status in expect["status"]
        and set(codes) == set(expect.get("results", codes))
        and codes[:1] == ([expect["first"]] if "first" in expect else codes[:1])
        and all(piece.lower().replace(",", ".") in text for piece in expect.get("says", []))
        and all((file, page) in cited or (page is None and file in files) for file, page in expect.get("cites", []))
    )


def test_nearly_all_are_right_and_none_cites_a_wrong_revision(toolshop):
    lines = [json.loads(line) for line in QUESTIONS.read_text(encoding="utf-8").splitlines()]
    wrong = []
    for line in lines:
        answer = toolshop.ask(line["question"], user=line.get("user"), conversation=line.get("conversation"))
        assert not {evidence.source.file for evidence in answer.evidence} & set(line["expect"].get("not_cites", []))
        wrong += [] if holds(line["expect"], answer) else [line["question"]]
    assert len(wrong) <= 0.05 * len(lines), wrong
