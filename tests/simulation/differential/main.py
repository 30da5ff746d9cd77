"""Compares the simulated Slurm with the real one, on sites and queues made up from seeds."""

import argparse
import dataclasses
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from comparison import Tally, compare
from driver import Driver
from generator import STEP, TOPICS, Case, generate

HERE = Path(__file__).parent


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/simulation/differential/run", description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+", metavar="SEED")
    parser.add_argument("--topics", nargs="*", choices=TOPICS, help="default: each seed picks some")
    parser.add_argument("--jobs", type=int, default=30, help="in each queue (default: 30)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="keep what the real Slurm did here, and use what is here already")
    parser.add_argument("--on-cluster", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def record_on_cluster(case: Case, folder: Path) -> None:
    driver = Driver(case)
    driver.prepare(folder)
    jobs = [dataclasses.asdict(job) for job in case.jobs]
    (folder / "real.json").write_text(json.dumps({"step": STEP, "jobs": jobs} | driver.play()))


def record(case: Case, seed: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "site.conf").write_text("\n".join(case.conf) + "\n")
    (folder / "accounts").write_text("\n".join(case.accounts) + "\n")
    # slurmd refuses a job whose credential is from the past.
    begin = (int(time.time()) // 86400 + 2) * 86400
    (folder / "begin").write_bytes(begin.to_bytes(8, "little"))
    subprocess.run(
        [f"{os.environ['FATHOM_SOURCE']}/contrib/cluster", "run", "--stock", "--accounting",
         "--nodes", str(len(case.nodes)), "--setup", str(HERE / "cluster.sh"), "--",
         sys.executable, "-B", __file__, "--on-cluster", str(seed), f"--jobs={len(case.jobs)}",
         "--topics", *case.topics],
        env=os.environ | {"CASE": str(folder.resolve())}, stdin=subprocess.DEVNULL, check=True)


def main() -> int:
    options = read_options()
    cases = {seed: generate(seed, options.topics, options.jobs) for seed in options.seeds}
    if options.on_cluster:
        record_on_cluster(cases[options.seeds[0]], Path(os.environ["CASE"]))
        return 0
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        for seed, case in cases.items():
            name = "-".join([str(seed), str(options.jobs), *case.topics])
            folder = (options.keep or Path(scratch)) / name
            if not (folder / "real.json").exists():
                record(case, seed, folder)
            simulated = subprocess.check_output(
                [f"{os.environ['FATHOM_BUILD']}/tests/simulate_case", folder])
            differences = compare(case, json.loads((folder / "real.json").read_text()),
                                  json.loads(simulated), tally)
            print(f"seed {seed} ({', '.join(case.topics)}):",
                  "\n    ".join(["differs", *differences]) if differences else "same", flush=True)
    print(tally)
    return 0 if tally.same["cases"] == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
