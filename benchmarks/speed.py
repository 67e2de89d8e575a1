"""Fonte beside Haystack, with the same two models and no cache: ingest, warm questions, cold start and memory.

They take each question in turn, so a change in the machine's load falls on both.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

from measuring import FONTE, percentiles, run, seconds
from retrieval_sets import read_lines, search_sets

from fonte import Fonte
from fonte.settings.retrieval import EncoderSettings
from fonte.store.index import Index

COMPANY = Path(__file__).parents[1] / "tests" / "data" / "toolshop"
NO_CACHE = "\n[retrieval]\ncache_seconds = 0\n"
WARM_UP = ("What is this collection about?", "Where is the first topic explained?")
TIMED = ("identity", "relation")
Answerer = Callable[[str], object]


class Served:
    """Both sides answer in a process of their own, a JSON line for a line, so that their memory can be told apart."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def __call__(self, *request: str) -> object:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise SystemExit(f"{self._process.args[1]} stopped; its error is above.")
        return json.loads(reply)

    @property
    def peak_mb(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


@contextmanager
def served(*command: str | Path) -> Iterator[Served]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Served(process)


def serve(store: str) -> None:
    with Fonte(store) as fonte:
        for line in sys.stdin:
            method, question = json.loads(line)
            getattr(fonte, method)(question)
            print("null", flush=True)


class Pair:
    def __init__(self, python: Path, scratch: Path) -> None:
        models, self.files, self.store = EncoderSettings(), scratch / "files", scratch / "store"
        script = Path(__file__).with_name("peer_haystack.py")
        self.peer = (python, script, scratch / "peer.json", models.embedder, models.reranker)
        self.fonte = (sys.executable, __file__, "--serve", self.store)

    def ingest(self, files: Path) -> float:
        shutil.copytree(files, self.files, copy_function=shutil.copyfile)
        self.files.chmod(0o755)
        with (self.files / "fonte.toml").open("a", encoding="utf-8") as settings:
            settings.write(NO_CACHE)
        return run(*FONTE, "ingest", self.files, "--store", self.store).wall


def timed(answerers: dict[str, Answerer], questions: Sequence[str]) -> dict[str, list[float]]:
    times = defaultdict(list)
    for question in (*WARM_UP, *questions):
        for name, answer in answerers.items():
            times[name].append(seconds(answer, question))
    return {name: taken[len(WARM_UP) :] for name, taken in times.items()}


def compare(title: str, times: dict[str, list[float]]) -> None:
    peer_p50, peer_p95 = percentiles(times["peer"])
    for name, taken in times.items():
        p50, p95 = percentiles(taken)
        ratios = f"{peer_p50 / p50:.1f}x, {peer_p95 / p95:.1f}x"
        print(f"{title}, {name}: p50 {p50:.4f} s, p95 {p95:.4f} s ({ratios})", flush=True)


def ratio(title: str, peer: float, fonte: float) -> None:
    print(f"{title}: peer {peer:.2f}, Fonte {fonte:.2f} ({peer / fonte:.1f}x)", flush=True)


def documents(pair: Pair, folder: Path, count: int) -> dict[str, list[float]]:
    ingest = pair.ingest(folder / "files")
    ratio(f"{folder.name}, ingest s", run(*pair.peer, folder / "files" / "corpus.jsonl").wall, ingest)
    with served(*pair.peer) as peer, served(*pair.fonte) as fonte:
        answerers = {"peer": peer, "search": lambda q: fonte("search", q), "ask": lambda q: fonte("ask", q)}
        times = timed(answerers, [query["question"] for query in read_lines(folder / "queries.jsonl")[:count]])
        ratio(f"{folder.name}, peak MB", peer.peak_mb, fonte.peak_mb)
    compare(folder.name, times)
    return times


def facts(pair: Pair) -> None:
    """The peer searches the same company's products and passages."""
    pair.ingest(COMPANY / "files")
    corpus = pair.store.with_name("corpus.jsonl")
    with closing(Index(pair.store)) as index:
        lines = (json.dumps({"_id": str(n), "text": text}) for n, text in enumerate(index.vectors.texts()))
        corpus.write_text("\n".join(lines), encoding="utf-8")
    run(*pair.peer, corpus)
    questions = defaultdict(list)
    for line in read_lines(COMPANY / "questions.jsonl"):
        questions[line["kind"]] += [line["question"]] if "question" in line else []

    def start_peer(question: str) -> None:
        with served(*pair.peer) as peer:
            starts["peer"].append(seconds(peer, question))

    starts, code = defaultdict(list), questions["identity"][0]
    for _ in range(3):
        start_peer(code)
        starts["fonte"].append(run(*FONTE, "ask", code, "--store", pair.store, sample_seconds=0.01).wall)
    ratio("process start to the answer for a code, s", median(starts["peer"]), median(starts["fonte"]))
    with served(*pair.peer) as peer, served(*pair.fonte) as fonte:
        for question in (q for kind in questions if kind not in TIMED for q in questions[kind]):
            fonte("ask", question)  # as a server has seen other questions, and loaded their languages
        for kind in TIMED:
            compare(kind, timed({"peer": peer, "ask": lambda q: fonte("ask", q)}, questions[kind]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="one set, or a folder of search-* sets")
    parser.add_argument("peer", type=Path, help="a Python that has haystack-ai 2.31 and sentence-transformers")
    parser.add_argument("--queries", type=int, default=20, help="how many of each set; at least 2")
    arguments = parser.parse_args()
    pooled = defaultdict(list)
    for folder in search_sets(arguments.data):
        with tempfile.TemporaryDirectory() as scratch:
            for name, taken in documents(
                Pair(arguments.peer, Path(scratch)), folder, max(arguments.queries, 2)
            ).items():
                pooled[name] += taken
    compare("all sets", pooled)
    with tempfile.TemporaryDirectory() as scratch:
        facts(Pair(arguments.peer, Path(scratch)))


if __name__ == "__main__":
    serve(sys.argv[2]) if sys.argv[1:2] == ["--serve"] else main()
