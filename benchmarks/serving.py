"""Many clients with mixed principals ask a real `fonte serve`, on a quiet store and then during ingests.

    python benchmarks/serving.py [--clients 32] [--seconds 30]

Every reply is compared with the one that its asker got from the idle server, and searched for what is closed to them.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from measuring import percentiles

TOOLSHOP = Path(__file__).parents[1] / "tests/data/toolshop"
FONTE = [sys.executable, "-m", "fonte"]


def fonte(store: Path, *words: object) -> str:
    return subprocess.run(
        [*FONTE, *map(str, words), "--store", str(store)], capture_output=True, text=True, check=True
    ).stdout


def gist(answer: dict) -> tuple:
    return answer["status"], re.sub(r"\d{4}-\d\d-\d\d.\d\d:\d\d\S*", "", answer["answer"])


def load(url: str, cases: list[dict], clients: int, seconds: float) -> dict:
    end, times, faults = time.monotonic() + seconds, [], Counter()

    def client(seed: int) -> None:
        chance = random.Random(seed)
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
            while time.monotonic() < end:
                case, started = chance.choice(cases), time.perf_counter()
                reply = http.post("/v1/ask", json={"question": case["question"]}, headers=case["headers"])
                times.append(time.perf_counter() - started)
                if reply.status_code != 200:
                    faults["errors"] += 1
                    continue
                faults["changed"] += gist(reply.json()) != case["gist"]
                shown = json.dumps({**reply.json(), "trace": None, "id": None}, ensure_ascii=False)
                faults["leaks"] += any(secret in shown for secret in case["expect"].get("never", ()))

    started = time.monotonic()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    p50, p95 = percentiles(times)
    speed = {
        "a_second": round(len(times) / (time.monotonic() - started), 1),
        "p50_ms": round(p50 * 1000),
        "p95_ms": round(p95 * 1000),
    }
    return {"requests": len(times), **speed, **{kind: faults[kind] for kind in ("errors", "changed", "leaks")}}


def keep_ingesting(folder: Path, store: Path, stop: threading.Event) -> int:
    count = 0
    while not stop.is_set():
        notes = (f"## Meeting {count}.{n}\n\nThe canteen on floor {n} serves soup until noon.\n" for n in range(100))
        (folder / "canteen.md").write_text("# Canteen\n\n" + "\n".join(notes), encoding="utf-8")
        fonte(store, "ingest", folder)
        count += 1
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=30)
    args = parser.parse_args()
    lines = map(json.loads, (TOOLSHOP / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    cases = [line for line in lines if "conversation" not in line]
    with tempfile.TemporaryDirectory() as scratch:
        folder, store = shutil.copytree(TOOLSHOP / "files", Path(scratch, "files")), Path(scratch, "store")
        with (folder / "fonte.toml").open("a", encoding="utf-8") as settings:
            settings.write("\n[retrieval]\ncache_seconds = 0\n[server]\nrequests_a_minute = 100000\n")
        fonte(store, "ingest", folder)
        tokens = {
            user: fonte(store, "token", "create", user).strip() for user in {c.get("user") for c in cases} - {None}
        }
        command = [*FONTE, "serve", "--port", "0", "--store", str(store)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line)))
                threading.Thread(target=sys.stderr.writelines, args=(server.stderr,), daemon=True).start()
                with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
                    for case in cases:
                        case["headers"] = {"Authorization": f"Bearer {tokens[case['user']]}"} if "user" in case else {}
                        case["gist"] = gist(
                            http.post("/v1/ask", json={"question": case["question"]}, headers=case["headers"]).json()
                        )
                figures = {"quiet": load(url, cases, args.clients, args.seconds)}
                with ThreadPoolExecutor(1) as pool:
                    ingests = pool.submit(keep_ingesting, folder, store, stop := threading.Event())
                    try:
                        figures["ingesting"] = load(url, cases, args.clients, args.seconds)
                    finally:
                        stop.set()
                figures["ingesting"]["ingests"] = ingests.result()
            finally:
                server.terminate()
    print(json.dumps(figures, indent=1))
    sys.exit(any(phase["errors"] or phase["leaks"] for phase in figures.values()))


if __name__ == "__main__":
    main()
