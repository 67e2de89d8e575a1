"""Time for a warm document question: Fonte beside Haystack, with the same two models and no cache.

The three take each question in turn, so a change in the machine's load falls on all of them.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles

from retrieval_sets import read_lines, search_sets

from fonte import Fonte
from fonte.settings.retrieval import EncoderSettings

WARM_UP = ("What is this collection about?", "Where is the first topic explained?")


@contextmanager
def haystack(python: Path, corpus: Path) -> Iterator[Callable[[str], object]]:
    models = EncoderSettings()
    command = [python, Path(__file__).with_name("peer_haystack.py"), corpus, models.embedder, models.reranker]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def search(question: str) -> object:
            print(json.dumps(question), file=peer.stdin, flush=True)
            if not (reply := peer.stdout.readline()):
                raise SystemExit("The peer stopped; its error is above.")
            return json.loads(reply)

        yield search


def measure(folder: Path, python: Path, count: int) -> dict[str, list[float]]:
    seconds = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Fonte(Path(scratch) / "store") as fonte,
        haystack(python, folder / "files" / "corpus.jsonl") as peer,
    ):
        (files := Path(scratch) / "files").mkdir()
        shutil.copyfile(folder / "files" / "corpus.jsonl", files / "corpus.jsonl")
        (files / "fonte.toml").write_text("[retrieval]\ncache_seconds = 0\n", encoding="utf-8")
        fonte.ingest(files)
        runners = {
            "haystack": peer,
            "fonte search": lambda question: fonte.search(question, k=10),
            "fonte ask": fonte.ask,
        }
        for question in WARM_UP:
            for run in runners.values():
                run(question)
        for query in read_lines(folder / "queries.jsonl")[:count]:
            for name, run in runners.items():
                start = time.perf_counter()
                run(query["question"])
                seconds[name].append(time.perf_counter() - start)
    return seconds


def percentiles(seconds: list[float]) -> tuple[float, float]:
    cuts = quantiles(seconds, n=100, method="inclusive")
    return cuts[49], cuts[94]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="one set, or a folder of search-* sets")
    parser.add_argument("peer", type=Path, help="a Python that has haystack-ai 2.31 and sentence-transformers")
    parser.add_argument("--queries", type=int, default=20, help="how many of each set; at least 2")
    arguments = parser.parse_args()
    print(f"{'':<34}{'p50 s':>8}{'p95 s':>8}{'speed p50':>11}{'speed p95':>11}")
    for folder in search_sets(arguments.data):
        seconds = measure(folder, arguments.peer, max(arguments.queries, 2))
        peer_p50, peer_p95 = percentiles(seconds["haystack"])
        for name, times in seconds.items():
            p50, p95 = percentiles(times)
            ratios = f"{peer_p50 / p50:>10.1f}x{peer_p95 / p95:>10.1f}x"
            print(f"{folder.name:<20}{name:<14}{p50:>8.3f}{p95:>8.3f}{ratios}", flush=True)


if __name__ == "__main__":
    main()
