import json
from pathlib import Path

import pytest
from lxml import html
from model_server import model  # noqa: F401
from servers import sites  # noqa: F401

from fonte import UsageError

RIGHT = {"id": "r", "kind": "weights", "question": "What is the weight of SK-20?", "expect": {"says": "0.4 kg"}}
WRONG = {"id": "w", "kind": "weights", "question": "What is the weight of OR-55?", "expect": {"says": "9 kg"}}
FOLLOWING = [
    RIGHT | {"conversation": "c"},
    {"question": "And its spare parts?", "conversation": "c", "expect": {"results": "OR-55"}},
    {"question": "And its spare parts?", "conversation": "c", "user": "engineer", "expect": {"status": "clarify"}},
]
RETURNS = {"question": "Within how many days can goods be returned?", "expect": {"says": "21", "cites": "returns.md"}}


def report(result):
    return json.loads(result.stdout)


def test_the_terminal_lists_failures_and_what_has_nothing_to_score(run):
    result = run([RIGHT, WRONG])
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert {"passed 2 0.500 0.095 to 0.905", "content: it does not say [9 kg]", 'access: needs "never"'} <= set(lines)


def test_conversations_are_followed_and_nothing_is_kept(run, pumps):
    def files():
        return {
            p: p.stat().st_mtime_ns for p in pumps.rglob("*") if p.is_file() and not p.name.endswith(("-shm", "-wal"))
        }

    before, stages = files(), report(run(FOLLOWING, "--json"))["settings"][0]["stages"]
    assert stages["passed"]["score"] == 1
    assert stages["freshness"] == {"questions": 0, "score": None, "interval": None}
    assert files() == before


@pytest.mark.parametrize(
    ("lines", "minimum", "unmet"),
    [
        ([RIGHT, WRONG], "0.5", []),
        ([RIGHT, WRONG], "content=0.6", ["current: content is 0.5, below 0.6"]),
        ([RIGHT], "ndcg=0", ["current: ndcg has nothing to score"]),
        ([RIGHT | {"expect": {"never": "0.4"}}], "0", ["current: a leak in question r"]),
    ],
)
def test_a_threshold_has_an_exit_status_of_its_own(run, lines, minimum, unmet):
    result = run(lines, "--min", minimum, "--json")
    assert (report(result)["unmet"], result.exit_code) == (unmet, 4 if unmet else 0)


def test_changed_settings_are_compared_question_by_question(run):
    Path("strict.toml").write_text("[answers]\nsupport = 1.1\n[retrieval]\nreranker = 'none'")
    queries = [{"question": "When do parcels leave?", "relevant": ["shipping.md"]}, {"question": "x", "relevant": []}]
    usual, strict = report(run([RETURNS, RIGHT, *queries], "--compare", "strict.toml", "--json"))["settings"]
    assert (usual["name"], usual["failures"], strict["name"]) == ("current", [], "strict")
    assert [usual["stages"]["ndcg"][key] for key in ("questions", "score")] == [2, 1]
    assert [each["stages"]["reranking"]["questions"] for each in (usual, strict)] == [2, 0]
    assert [strict["stages"]["passed"]["difference"][key] for key in ("score", "worse", "clear")] == [-0.5, 1, False]
    assert [failure["stage"] for failure in strict["failures"]] == ["answering"]


def test_a_models_wording_is_what_is_scored_and_its_failure_is_told(run, model):
    model.script = lambda _: "SK-20 weighs 0.4 kg [1]."
    settings = "[assist]\nwrite_facts = true\n" + model.toml()
    Path("up.toml").write_text(settings)
    Path("down.toml").write_text(settings.replace("/v1", "/absent"))
    line = RIGHT | {"expect": {"says": "weighs"}}
    found = report(run([line], "--compare", "up.toml", "--compare", "down.toml", "--json"))
    assert [each["stages"]["passed"]["score"] for each in found["settings"]] == [0, 1, 0]
    assert found["settings"][1]["stages"]["support"]["score"] == 1
    assert [warning.split(":")[0] for warning in found["warnings"]] == ["down, in 1 of the questions"]


def test_the_page_stands_alone_and_keeps_users_text_as_text(run):
    markup = '</td><script src="x"></script>'
    line = {"id": markup, "kind": markup, "question": "What is SK-20?", "expect": {"cites": markup}}
    result = run([line, RIGHT], "--fusion", "rrf,weighted", "--html", "r.html")
    page = html.fromstring(Path("r.html").read_bytes())
    assert not page.xpath("//script | //*[@src or @href]")
    assert page.text_content().count(markup) >= 4
    assert page.xpath("//svg/circle") and page.xpath("//svg/rect") and page.xpath("//td[.='weighted']")
    assert f"the store has no file named {markup}" in result.stderr


@pytest.mark.parametrize(
    ("line", "arguments", "changes", "cause"),
    [
        (RIGHT | {"user": "nobody"}, [], "", 'question r: There is no user "nobody"'),
        ({"question": "x", "relevant": []}, [], "", "nothing to score"),
        (RIGHT, ["--min", "90"], "", "--min takes"),
        (RIGHT, ["--min", "recal=0.5"], "", "stages: passed"),
        (RIGHT, ["--fusion", "best"], "", "valid: auto"),
        (RIGHT, ["--reranker", "local,cohere"], "", r"needs a \[cohere\]"),
        (RIGHT, ["--fusion", "auto,rrf,weighted,cascade", "--reranker", "none,local"], "graph.hops = 1", "at most 12"),
        (RIGHT, ["--html", "q.jsonl"], "", "ending in .html"),
        (RIGHT, ["--compare", "absent.toml"], "", "cannot be read"),
        (RIGHT, [], "retrieval.rff_k = 1", 'c.toml: .*did you mean "rrf_k"'),
        (RIGHT, [], "access.files = {}", r"\[access\] cannot be compared"),
        (RIGHT, [], "encoders.embedder = 'other'", "a store of its own"),
    ],
)
def test_wrong_usage_is_named(run, line, arguments, changes, cause):
    Path("c.toml").write_text(changes)
    with pytest.raises(UsageError, match=cause):
        run([line], *arguments, *["--compare", "c.toml"] * bool(changes))


def test_a_search_that_fails_is_told_and_the_run_goes_on(run):
    Path("hasty.toml").write_text("retrieval.deadline_seconds = 1e-9")
    query = {"question": "When do parcels leave?", "relevant": "shipping.md"}
    found = report(run([query], "--compare", "hasty.toml", "--reranker", "none", "--json"))
    assert [each["stages"]["recall"]["score"] for each in found["settings"]] == [1, 0]
    assert found["warnings"][0].startswith("hasty + no reranker, in 1 of the questions")
