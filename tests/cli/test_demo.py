import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import fonte
from fonte import Fonte, UsageError
from fonte.cli import app

SAMPLE = Path(fonte.__file__).parent / "demo"
QUESTIONS = [json.loads(line) for line in (SAMPLE / "questions.jsonl").read_text(encoding="utf-8").splitlines()]


def demo(where: Path, *arguments: str) -> str:
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(where)
        patch.delenv("FONTE_STORE", raising=False)
        result = CliRunner().invoke(app, ["demo", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def first_run(tmp_path_factory) -> tuple[Path, str]:
    where = tmp_path_factory.mktemp("demo")
    return where, demo(where)


@pytest.fixture
def beside_a_real_store(tmp_path) -> Path:
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours/products.csv").write_text("code,name\nZX-900,Ladder\n")
    with Fonte(tmp_path / ".fonte") as ours:
        ours.ingest(tmp_path / "ours")
    return tmp_path


def ask(where: Path, question: str, **options) -> fonte.Answer:
    with Fonte(where / ".fonte") as store:
        return store.ask(question, **options)


def test_the_unanswered_question_is_shown_with_passages_that_may_help(first_run):
    assert "not an answer:\n  - " in first_run[1] and "    | Install the compressor indoors" in first_run[1]


@pytest.mark.parametrize("line", QUESTIONS, ids=lambda line: line["id"])
def test_each_question_is_shown_with_its_right_answer(first_run, line):
    where, output = first_run
    shown, expect = output.split(f"> {line['question']}\n")[1].split("\n\n")[0], line["expect"]
    answer = ask(where, line["question"])
    assert answer.status in expect["status"]
    assert answer.answer.splitlines()[0] in shown
    assert all(words in answer.answer for words in expect.get("says", ()))
    assert not any(words in shown for words in expect.get("not_says", ()))
    if "results" in expect:
        assert sorted(result.code for result in answer.results) == expect["results"]


def test_every_file_is_read_without_a_warning(first_run):
    where, _ = first_run
    with Fonte(where / ".fonte") as store:
        report = store.ingest(where / "fonte-demo")
    assert {(file.status, file.warnings) for file in report.files} == {("unchanged", ())}
    assert not report.warnings


def test_the_restricted_document_answers_only_sales(first_run):
    where, _ = first_run
    question = "What is the largest discount on screw compressors?"
    assert "18%" in ask(where, question, user="sales-desk").answer
    assert "18%" not in json.dumps(ask(where, question).to_dict())


def test_a_second_run_keeps_edits_and_answers_from_them(tmp_path):
    demo(tmp_path, "--folder", "our copy", "--store", "our store")
    products, returns = tmp_path / "our copy/catalogue/products.csv", tmp_path / "our copy/policies/returns.md"
    products.write_text(products.read_text().replace(",62\n", ",63.5\n"))
    returns.unlink()
    output = demo(tmp_path, "--folder", "our copy", "--store", "our store")
    assert "63.5 kg" in output
    assert not returns.exists()
    assert output.endswith("ingest 'our copy' --store 'our store'\n")


def test_another_folders_default_store_is_left_alone(beside_a_real_store):
    output = demo(beside_a_real_store)
    assert "--store fonte-demo/.fonte" in output
    assert "Ladder" in ask(beside_a_real_store, "What is ZX-900?").answer


@pytest.mark.parametrize("arguments", [("--store", "ours/../.fonte"), ("--folder", ".")])
def test_another_folders_store_is_refused_before_anything_is_written(beside_a_real_store, arguments):
    with pytest.raises(UsageError, match=r"holds .*ours, and the demo would replace it"):
        demo(beside_a_real_store, *arguments)
    assert not (beside_a_real_store / "fonte-demo").exists()


def test_a_file_in_the_folders_place_is_refused(tmp_path):
    (tmp_path / "fonte-demo").write_text("notes")
    with pytest.raises(UsageError, match="is a file"):
        demo(tmp_path)
