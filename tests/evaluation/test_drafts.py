import json
from pathlib import Path

import pytest

from fonte import UsageError


def drafted(run, *arguments):
    return [json.loads(line) for line in run([], "generate", *arguments).stdout.splitlines()]


def test_drafts_hold_the_stored_facts_and_the_seed_fixes_them(run):
    lines = drafted(run)
    expected = {line["question"]: line["expect"] for line in lines}
    assert lines == drafted(run) != drafted(run, "--seed", "1")
    assert all(line["draft"] for line in lines)
    assert expected["Which spare parts does SK-20 take?"]["path"] == ["SK-20", "OR-55"]
    assert (
        expected["What is the “weight” of HP-310?"].items() >= {"conflict": "14", "prevails": "catalogue.csv"}.items()
    )
    assert expected["What does error E21 mean on HP-310 with serial number 1000?"]["says"] == [
        "The impeller is blocked."
    ]
    assert len(drafted(run, "--count", "3")) == 3


def test_only_what_the_user_may_see_is_drafted(run):
    assert "ZX-900" not in str(drafted(run))
    lines = drafted(run, "--as", "engineer")
    assert "ZX-900" in str(lines)
    assert {line["user"] for line in lines} == {"engineer"}


@pytest.mark.parametrize("language", ["en", "it", "de", "zh"])
def test_drafts_can_be_evaluated_as_they_are(run, language):
    kinds = {line["kind"]: line for line in drafted(run, "--language", language)}
    assert set(kinds) == {"code", "attribute", "relation", "revision", "section", "live", "conflict", "unanswerable"}
    del kinds["section"]  # the only kind that needs the encoders
    result = run(list(kinds.values()), "--json")
    assert json.loads(result.stdout)["settings"][0]["failures"] == []
    assert "7 of the questions are generated drafts" in result.stderr


def test_a_file_is_never_overwritten(run):
    assert json.loads(run([], "generate", "-o", "q.jsonl", "--count", "2", "--json").stdout)["questions"] == 2
    written = Path("q.jsonl").read_bytes()
    with pytest.raises(UsageError, match="exists"):
        run([], "generate", "-o", "q.jsonl")
    assert Path("q.jsonl").read_bytes() == written
