"""Time for a warm two-hop question on a small and on a large generated graph.

Every product has as many edges in both, so the answers are equally long. The two stores take each question in turn.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path
from statistics import median

from fonte import Fonte

EDGES_A_RELATION = 5
RELATIONS = ("has_spare_part", "has_accessory")
WARM_UP = 10


def code(number: int) -> str:
    return f"PX-{number:06d}"


def ends(product: int, relation: str, products: int) -> list[int]:
    others = random.Random(f"{product} {relation}").sample(range(1, products), EDGES_A_RELATION)
    return [(product + step) % products for step in others]


def generate(folder: Path, edges: int) -> int:
    products = edges // (EDGES_A_RELATION * len(RELATIONS))
    folder.mkdir()
    rows = (f"{code(n)},{n % 90 + 1}\n" for n in range(products))
    (folder / "products.csv").write_text("code,weight (kg)\n" + "".join(rows))
    rows = (f"{code(n)},{r},{code(end)}\n" for n in range(products) for r in RELATIONS for end in ends(n, r, products))
    (folder / "relations.csv").write_text("from,relation,to\n" + "".join(rows))
    return products


def timed_question(fonte: Fonte, product: int, products: int) -> float:
    started = time.perf_counter()
    answer = fonte.ask(f"Which accessories are there for the spare parts of {code(product)}?")
    elapsed = time.perf_counter() - started
    spares = ends(product, "has_spare_part", products)
    expected = {code(end) for spare in spares for end in ends(spare, "has_accessory", products)}
    if {result.code for result in answer.results} != expected:
        raise SystemExit(f"Wrong answer for {code(product)}: {answer.answer}")
    return elapsed * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs=2, default=(5_000, 500_000), metavar=("SMALL", "LARGE"))
    parser.add_argument("--questions", type=int, default=100)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Fonte(f"{scratch}/small") as small,
        Fonte(f"{scratch}/large") as large,
    ):
        stores: dict[Fonte, int] = {}
        for fonte, edges in zip((small, large), options.edges, strict=True):
            folder = Path(scratch, f"files-{len(stores)}")
            stores[fonte] = generate(folder, edges)
            print(f"{edges} edges: ingest {fonte.ingest(folder).total_ms / 1000:.1f} s", flush=True)
        choice = random.Random(0)
        times = [
            [timed_question(fonte, choice.randrange(products), products) for fonte, products in stores.items()]
            for _ in range(WARM_UP + options.questions)
        ]
    medians = [median(column) for column in zip(*times[WARM_UP:], strict=True)]
    for edges, ms in zip(options.edges, medians, strict=True):
        print(f"{edges} edges: median {ms:.1f} ms")
    print(f"ratio {medians[1] / medians[0]:.2f} (target: under 2)")


if __name__ == "__main__":
    main()
