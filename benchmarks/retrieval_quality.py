"""nDCG@10 of `Fonte.search` on labelled search sets, with the default settings."""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

from retrieval_sets import read_lines, search_sets

from fonte import Fonte
from fonte.evaluation.ranks import ndcg


def measure(folder: Path, count: int | None) -> float:
    queries = read_lines(folder / "queries.jsonl")[:count]
    with tempfile.TemporaryDirectory() as scratch, Fonte(Path(scratch) / "store") as fonte:
        fonte.ingest(folder / "files")
        return fmean(
            ndcg([hit.id for hit in fonte.search(query["question"], k=10)], query["relevant"]) for query in queries
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="one set, or a folder of search-* sets")
    parser.add_argument("--queries", type=int, help="use only the first so many of each set")
    arguments = parser.parse_args()
    scores = []
    for folder in search_sets(arguments.data):
        scores.append(measure(folder, arguments.queries))
        print(f"{folder.name:<20}{scores[-1]:.3f}", flush=True)
    print(f"{'mean':<20}{fmean(scores):.3f}")


if __name__ == "__main__":
    main()
