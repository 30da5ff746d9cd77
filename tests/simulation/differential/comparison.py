"""Sets what the simulated Slurm did against what the real one did."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from driver import Record
from generator import Case

# Positions in live::Standing, and in the driver's columns of sprio.
FACTORS = {"QOS": (0, 5), "partition": (1, 4), "association": (2, 1)}


class Tally:
    def __init__(self) -> None:
        self.same: Counter[str] = Counter()
        self.all: Counter[str] = Counter()
        self.waits = [0.0, 0.0]  # real and simulated

    def count(self, what: str, is_same: bool) -> bool:
        self.all[what] += 1
        self.same[what] += is_same
        return is_same

    def __str__(self) -> str:
        lines = [f"{self.same[what]} of {self.all[what]} {what} are the same" for what in self.all]
        ratio = self.waits[1] / max(self.waits[0], 1)
        return "\n".join([*lines, f"simulated mean wait: {ratio:.3f} of the real"])


def nodes_in(hostlist: str) -> list[str]:
    return [f"node{number}" for first, last in re.findall(r"(\d+)-?(\d*)", hostlist)
            for number in range(int(first), int(last or first) + 1)]


def compare_priorities(case: Case, real: Record, simulated: Record, tally: Tally) -> Iterator[str]:
    # Without Fair Tree, Slurm goes by usage that is two seconds old here.
    slack = 5e-3 if case.lags else 2e-6
    weight = case.fair_share_weight
    eligible: set[str] = set()  # at the step before
    for theirs, ours in zip(real["samples"], simulated["samples"], strict=True):
        when = f"step {theirs['step']}"
        for row, share in zip(theirs.get("shares", []), ours["shares"], strict=True):
            account, user, usage, factor = row
            # The planner's tree has the account in place of such a user.
            if (user, account) not in case.followers and not tally.count(
                    "usages and fair-share factors",
                    math.isclose(share["usage"], int(usage), rel_tol=slack, abs_tol=1)
                    and math.isclose(share["factor"], float(factor), abs_tol=slack)):
                yield f"{when}: {user} in {account} has {usage} and {factor}, but simulated {share}"
        for job, pending in theirs["pending"].items():
            own = ours["pending"][job]
            factors = theirs.get("factors", {}).get(job)
            # Slurm begins to count a deferred job's age only once a scheduler has seen it.
            if factors and job not in eligible and case.jobs[int(job)].submit < theirs["step"]:
                continue
            is_same = abs(own["priority"] - pending["priority"]) <= 1 + slack * weight and all(
                abs(own["standing"][part] - float(factors[column])) <= 1
                for part, column in FACTORS.values() if factors)
            if not tally.count("priorities", is_same):
                yield f"{when}: job {job} has {pending} {factors}, but simulated {own}"
        eligible = set(theirs.get("factors", {})) - {
            str(run["job"]) for run in real["runs"] if run["start"] == theirs["step"]}


def compare_schedules(real: Record, simulated: Record, tally: Tally) -> Iterator[str]:
    """Once they differ, all that follows would too, so only the first such step is named."""
    theirs = {(run["start"], f"starts job {run['job']} on {' '.join(nodes_in(run['nodes']))}")
              for run in real["runs"]}
    theirs |= {(run["end"], f"preempts job {run['job']}")
               for run in real["runs"] if run["preempted"]}
    ours = {(run["start"], f"starts job {run['job']} on {' '.join(sorted(run['nodes']))}")
            for run in simulated["runs"]}
    ours |= {(step, f"preempts job {job}") for job, step in simulated["preemptions"]}
    is_whole = len({run["job"] for run in real["runs"]}) == len(real["jobs"])
    for side, story in enumerate([real, simulated] if is_whole else []):
        starts = {run["job"]: run["start"] for run in story["runs"]}
        tally.waits[side] += sum(starts.values()) - sum(job["submit"] for job in real["jobs"])
    for step in sorted({step for step, _ in theirs | ours if step < len(real["samples"])}):
        differences = [f"step {step:g}: only the {name} Slurm {what}"
                       for name, events in [("real", theirs - ours), ("simulated", ours - theirs)]
                       for when, what in sorted(events) if when == step]
        if not tally.count("steps, up to each case's first difference,", not differences):
            yield from differences
            return


def compare(case: Case, real: Record, simulated: Record, tally: Tally) -> list[str]:
    differences = list(compare_priorities(case, real, simulated, tally))[:3]
    differences += compare_schedules(real, simulated, tally)
    tally.count("cases", not differences)
    return differences
