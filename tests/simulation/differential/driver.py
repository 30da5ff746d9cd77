"""Plays a case on the real Slurm of the cluster that it runs on, and writes down what happens."""

import mmap
import os
import select
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from generator import STEP, Case, Job

PATIENCE = 60  # real seconds, after which something is broken
Record = dict[str, Any]


def output_of(*command: str, user: str | None = None, text: str = "") -> str:
    return subprocess.run(command, user=user, group=user, input=text, cwd="/", text=True,
                          stdout=subprocess.PIPE, check=True).stdout


def table_of(*command: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in output_of(*command).splitlines()]


def await_that(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain until {what}")
        time.sleep(0.02)


class Clock:
    """The other end of held_clock.cpp."""

    def __init__(self, folder: Path, threads: list[str]) -> None:
        self.now = mmap.mmap(os.open(folder / "now", os.O_RDWR), 8)
        # The backfill scheduler lets one period pass before it first runs.
        self.begin = int.from_bytes(self.now, "little") + STEP
        self.pipes = {path.name: os.open(path, os.O_RDWR) for path in folder.glob("*.*")}
        for thread in threads:
            self.await_sleep(thread)

    def set(self, seconds: int) -> None:
        memoryview(self.now).cast("q")[0] = self.begin + seconds

    def date_of(self, step: int) -> str:
        return time.strftime("%FT%T", time.localtime(self.begin + step * STEP))

    def await_sleep(self, thread: str) -> None:
        if not select.select([self.pipes[f"{thread}.done"]], [], [], PATIENCE)[0]:
            raise TimeoutError(f"slurmctld's thread {thread} does not go to sleep")
        os.read(self.pipes[f"{thread}.done"], 1)

    def give_turn(self, thread: str) -> None:
        os.write(self.pipes[f"{thread}.go"], b".")
        self.await_sleep(thread)


class Driver:
    def __init__(self, case: Case) -> None:
        cluster = Path(os.environ["FATHOM_CLUSTER"])
        self.case = case
        self.clock = Clock(cluster / "clock",
                           ["sched_agent", "bckfl"] + ["decay"] * case.is_multifactor)
        self.marks = cluster / "tmp"
        self.step = 0
        self.queue: list[list[str]] = []
        self.running: dict[int, Record] = {}  # by position in the case, which is the id less 1
        self.runs: list[Record] = []
        self.samples: list[Record] = []

    def prepare(self, folder: Path) -> None:
        # slurmctld hears of changes in their order, so the last stands for all.
        output_of("sacctmgr", "-iQ", text="\n".join([*self.case.limits, "add qos last\n"]))
        await_that(lambda: "QOS=last" in output_of("scontrol", "show", "assoc_mgr", "flags=qos"),
                   "slurmctld knows the limits")
        for reservation in self.case.reservations:
            output_of("scontrol", "create", "reservation", f"ReservationName={reservation.name}",
                      f"StartTime={self.clock.date_of(reservation.start)}",
                      f"EndTime={self.clock.date_of(reservation.end)}", "Accounts=root",
                      f"Nodes={','.join(node.name for node in reservation.nodes)}")
        (folder / "slurm.conf").write_text(Path(os.environ["SLURM_CONF"]).read_text())
        (folder / "dumps").write_text(
            output_of("sacctmgr", "-P", "show", "assoc", "format=Account,User,ParentName,Share,"
                      "Priority,GrpJobs,GrpTRES,MaxJobs,MaxTRES")
            + output_of("sacctmgr", "-P", "show", "qos")
            + output_of("scontrol", "show", "reservation"))

    def submit(self, job: Job) -> None:
        optional = {"gres=card:": job.cards, "licenses=tool:": job.licenses, "nice=": job.nice,
                    "constraint=": job.constraint, "reservation=": job.reservation}
        output_of("sbatch", f"--account={job.account}", f"--partition={job.partition}",
                  f"--qos={job.qos}", f"--nodes={job.nodes}", f"--ntasks-per-node={job.cpus}",
                  f"--mem={job.memory}", f"--time={job.limit * STEP // 60}", "--output=/dev/null",
                  *[f"--{option}{value}" for option, value in optional.items() if value],
                  f"--wrap=echo >{self.marks}/running$SLURM_JOB_ID; exec sleep infinity",
                  user=job.user)

    def is_calm(self) -> bool:
        self.queue = table_of("squeue", "--noheader", "--format=%i|%T|%N|%Q|%r")
        return all(row[1] in ("PENDING", "RUNNING") for row in self.queue)

    def observe(self, scheduler: str = "") -> bool:
        """Waits for jobs to begin and end, and returns whether any was preempted."""
        await_that(self.is_calm, "no job is completing")
        nodes = {int(row[0]) - 1: row[2] for row in self.queue if row[1] == "RUNNING"}
        preempted = self.running.keys() - nodes.keys()
        for job in preempted:
            self.running.pop(job).update(end=self.step, preempted=True)
        for job in sorted(nodes.keys() - self.running.keys()):
            mark = self.marks / f"running{job + 1}"
            await_that(mark.exists, f"job {job + 1} runs")
            mark.unlink()
            self.running[job] = {"job": job, "start": self.step, "nodes": nodes[job],
                                 "end": self.step + self.case.jobs[job].runtime,
                                 "preempted": False, "scheduler": scheduler}
            self.runs.append(self.running[job])
        return bool(preempted)

    def calculate_priorities(self) -> None:
        # Without Fair Tree, a calculation goes by the accounts' usage at the one before, and by
        # that of a user's siblings when sshare or a job last asked for it.
        if self.case.lags:
            for early in [2, 1]:
                self.clock.set(self.step * STEP - early)
                self.clock.give_turn("decay")
            output_of("sshare", "--all")
        self.clock.set(self.step * STEP)
        if self.case.is_multifactor:
            self.clock.give_turn("decay")

    def sample(self) -> None:
        sample: Record = {"step": self.step, "pending": {
            int(row[0]) - 1: {"priority": int(row[3]), "reason": row[4]}
            for row in self.queue if row[1] == "PENDING"}}
        if "priorities" in self.case.topics:
            sample["factors"] = {int(row[0]) - 1: row[1:] for row in table_of(
                "sprio", "--noheader", "--format=%i|%A|%B|%F|%J|%P|%Q")}
            sample["shares"] = [row for row in table_of(
                "sshare", "-anP", "--format=Account,User,RawUsage,FairShare") if row[1]]
        self.samples.append(sample)

    def play_step(self) -> None:
        self.calculate_priorities()
        ending = [job for job, run in self.running.items() if run["end"] == self.step]
        if ending:
            output_of("scancel", *[str(self.running.pop(job)["job"] + 1) for job in ending])
        for job in self.case.jobs:
            if job.submit == self.step:
                self.submit(job)
        self.observe()
        # Slurm itself would forget it at a moment that the held clock does not decide.
        for reservation in self.case.reservations:
            if reservation.end == self.step:
                output_of("scontrol", "delete", f"ReservationName={reservation.name}")
        self.sample()
        self.schedule()
        self.clock.give_turn("bckfl")
        if self.observe("backfill"):
            self.schedule()

    def schedule(self) -> None:
        """The end of a preempted job calls the main scheduler again."""
        self.clock.give_turn("sched_agent")
        while self.observe("main"):
            self.clock.give_turn("sched_agent")

    def has_stranded_job(self) -> bool:
        """Slurm holds a job whose reservation is over, and a replay lets it run."""
        over = [reservation.name for reservation in self.case.reservations
                if reservation.end <= self.step]
        return any(self.case.jobs[int(row[0]) - 1].reservation in over
                   for row in self.queue if row[1] == "PENDING")

    def play(self) -> Record:
        last = self.case.jobs[-1].submit
        while (self.step <= last or self.queue) and not self.has_stranded_job():
            self.play_step()
            self.step += 1
            if self.step > last + 10 * sum(job.limit for job in self.case.jobs):
                raise TimeoutError(f"some jobs never start: {self.queue}")
        return {"begin": self.clock.begin, "runs": self.runs, "samples": self.samples}
