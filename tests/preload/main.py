"""The command line of tests/preload/run, and its verdict."""

import argparse
import difflib
import itertools
import os
import resource
import shlex
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from comparison import SETTINGS, Outcome, Runner, difference, extra_stack
from generator import Generator
from objects import closure_of
from parts import Parts
from pool import Pool
from program import Program
from shrinking import shrink

SEEDS_OF_A_POOL = 150

# The share of programs below which the test has lost its teeth.
LEAST_SHARES = {"recorded by the probe": 0.5, "reported by the OpenSHMEM preload": 0.15,
                "free of undefined symbols": 0.7}


@dataclass
class Verdict:
    differences: dict[str, str] = field(default_factory=dict)  # by setting
    facts: list[str] = field(default_factory=list)
    extra_stack: int = 0


def judge(runner: Runner, program: Program) -> Verdict:
    plain = runner.run(program, [])
    if plain.status == "hung":
        return Verdict({"none": "generator: it hangs without a preload"})
    outcomes = {name: runner.run(program, setting) for name, setting in SETTINGS.items()}
    verdict = Verdict()
    for name, outcome in outcomes.items():
        if found := difference(plain, outcome):
            verdict.differences[name] = found
        else:
            verdict.extra_stack = max(verdict.extra_stack, extra_stack(plain, outcome)[0])
    if verdict.differences and (unsteady := difference(plain, runner.run(program, []))):
        verdict.differences = {"none": f"generator: it differs from itself, in {unsteady}"}
    holds = [outcomes["probe"].has_file("variance.rank."), outcomes["shmem"].has_file("shmem"),
             "symbol lookup error" not in plain.errors]
    verdict.facts = list(itertools.compress(LEAST_SHARES, holds))
    return verdict


def prepare(options: argparse.Namespace, batch: int, name: str) -> tuple[Pool, Runner]:
    pool = Pool(batch, Parts(options.work), options.work / name)
    return pool, Runner(options.preloads, pool.folder, options.patience)


def survey(options: argparse.Namespace) -> bool:
    facts: Counter[str] = Counter()
    differing = most_stack = 0
    all_seeds = range(options.first, options.first + options.count)
    for batch, group in itertools.groupby(all_seeds, lambda seed: seed // SEEDS_OF_A_POOL):
        seeds = list(group)
        pool, runner = prepare(options, batch, f"pool-{os.getpid()}")
        with ThreadPoolExecutor(options.jobs) as threads:
            programs = (Generator(seed, pool).program() for seed in seeds)
            for seed, verdict in zip(seeds, threads.map(partial(judge, runner), programs)):
                facts.update(verdict.facts)
                most_stack = max(most_stack, verdict.extra_stack)
                differing += bool(verdict.differences)
                for found in list(verdict.differences.values())[:1]:
                    settings = ", ".join(verdict.differences)
                    print(f"tests/preload/run --seed {seed}  # {settings}: {found}", flush=True)
        shutil.rmtree(pool.folder)
    print(f"The most stack that a preload added without a difference: {most_stack} bytes")
    checks = {f"{differing} of {options.count} programs differ": differing == 0}
    for fact, share in LEAST_SHARES.items():
        checks[f"{facts[fact]} were {fact}"] = facts[fact] >= share * options.count
    for number, (text, holds) in enumerate(checks.items(), 1):
        print(f"{'ok' if holds else 'not ok'} {number} {text}")
    return all(checks.values())


def transcript(outcome: Outcome) -> list[str]:
    return f"{outcome.output}stderr:\n{outcome.errors}status {outcome.status}".splitlines()


def explain(options: argparse.Namespace) -> bool:
    pool, runner = prepare(options, options.seed // SEEDS_OF_A_POOL, f"seed-{options.seed}")
    program = Generator(options.seed, pool).program()
    differences = judge(runner, program).differences
    name, found = next(iter(differences.items()), ("both", "no difference"))
    setting = SETTINGS.get(name, [])
    print(f"With {name}: {found}")

    def still_differs() -> bool:
        now = difference(runner.run(program, []), runner.run(program, setting))
        return now is not None and now.split(":")[0] == found.split(":")[0]

    if differences and setting:
        shrink(program, still_differs)
    before, after = transcript(runner.run(program, [])), transcript(runner.run(program, setting))
    print(*difflib.unified_diff(before, after, "plain", name, lineterm=""), sep="\n")
    named = [each for each in program.objects if each.name in program.text()]
    print(*closure_of(named + program.preloads_ahead + program.preloads_behind), sep="\n")
    variables = [f"{key}={value}" for key, value in runner.environment(program, setting).items()]
    print(f"cd {pool.folder} && env -i FATHOM_STEP_FOLDER=$(mktemp -d)",
          shlex.join(variables + program.command()))
    return not differences


def main() -> int:
    build = Path(os.environ["FATHOM_BUILD"])
    parser = argparse.ArgumentParser(prog="tests/preload/run")
    parser.add_argument("--preloads", type=Path, default=build / "lib/fathom", help="a lib/fathom")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=300, help="of seeds")
    parser.add_argument("--seed", type=int, help="explain this one")
    parser.add_argument("--jobs", type=int, default=2, help="programs at once")
    parser.add_argument("--patience", type=float, default=30, help="seconds for a program")
    parser.add_argument("--work", type=Path, default=build / "tests/preload/work")
    options = parser.parse_args()
    options.preloads = options.preloads.resolve()
    options.work = options.work.resolve()
    for name in SETTINGS["both"]:
        if not (options.preloads / name).exists():
            parser.error(f"{options.preloads} has no {name}")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return 0 if (survey(options) if options.seed is None else explain(options)) else 1


if __name__ == "__main__":
    sys.exit(main())
