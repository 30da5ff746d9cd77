"""Makes up a site and a queue from a seed. All times are in steps."""

from dataclasses import dataclass, field
from random import Random

STEP = 300  # seconds; also the period of priorities and of both schedulers
USERS = [f"member{number}" for number in range(1, 7)]
USUAL_TOPICS = ["priorities", "tiers", "limits", "licenses", "reservations", "features",
                "preemption"]
# Among nodes of one weight, the simulation does not choose as Slurm does. No seed picks that topic.
TOPICS = [*USUAL_TOPICS, "backfill", "equal_weights"]


@dataclass
class Node:
    name: str
    cpus: int
    memory: int
    cards: int
    feature: str


@dataclass
class Reservation:
    name: str
    start: int
    end: int
    nodes: list[Node]


@dataclass
class Job:
    submit: int
    runtime: int
    limit: int
    user: str
    account: str
    partition: str
    qos: str
    nodes: int
    cpus: int  # these three on each node
    memory: int
    cards: int
    licenses: int = 0
    nice: int = 0
    constraint: str = ""
    reservation: str = ""


@dataclass
class Case:
    topics: list[str]
    is_multifactor: bool = True
    fair_share_weight: int = 0
    lags: bool = False  # fair share is not Fair Tree
    nodes: list[Node] = field(default_factory=list)
    partitions: dict[str, list[Node]] = field(default_factory=dict)
    members: list[tuple[str, str]] = field(default_factory=list)  # a user, and its account
    followers: list[tuple[str, str]] = field(default_factory=list)  # with Fairshare=parent
    conf: list[str] = field(default_factory=list)  # lines of slurm.conf
    accounts: list[str] = field(default_factory=list)  # commands of sacctmgr
    limits: list[str] = field(default_factory=list)  # likewise, once slurmctld has added its TRES
    reservations: list[Reservation] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)


def add_machine(case: Case, random: Random) -> None:
    weights = random.sample(range(1, 100), 6)
    for number, weight in enumerate([1] * 6 if "equal_weights" in case.topics else weights, 1):
        node = Node(f"node{number}", random.choice([4, 4, 8]), random.choice([4000, 8000]),
                    2 * (number % 3 == 0), random.choice(["red", "blue"]))
        case.nodes.append(node)
        case.conf.append(
            f"NodeName={node.name} Port={17000 + number} CoresPerSocket={node.cpus} "
            f"RealMemory={node.memory} Weight={weight} Features={node.feature}"
            + f" Gres=card:{node.cards}" * (node.cards > 0))
    case.partitions["main"] = case.nodes
    if "tiers" in case.topics:
        case.partitions |= {"front": case.nodes[:3], "back": case.nodes[2:]}
    for name, nodes in case.partitions.items():
        line = f"PartitionName={name} Nodes={','.join(node.name for node in nodes)}"
        line += f" PriorityTier={random.randint(1, 3)} PriorityJobFactor={random.randint(1, 9)}"
        if "priorities" in case.topics and random.random() < 0.5:
            line += " TRESBillingWeights=CPU=1.0,Mem=2G,GRES/card=3,License/tool=0.5"
        if "limits" in case.topics and random.random() < 0.3:
            line += " QOS=shared"
        case.conf.append(line)
    case.conf += ["GresTypes=card", "Licenses=tool:5",
                  "AccountingStorageTRES=gres/card,license/tool"]


def add_accounts(case: Case, random: Random) -> None:
    def shares() -> str:
        return f"Fairshare={random.choice([1, 1, 2, 3, 5, 8, 'parent'])}"

    accounts = ["root"]
    for name in random.sample(["art", "bio", "chem", "data", "earth"], 4):
        case.accounts.append(f"add account {name} Parent={random.choice(accounts)} {shares()}")
        accounts.append(name)
    for user in USERS:
        for account in random.sample(accounts[1:], random.choice([1, 1, 2])):
            own = shares()
            case.accounts.append(
                f"add user {user} Account={account} {own} Priority={random.randint(1, 9)}")
            case.followers += [(user, account)] * own.endswith("parent")
            case.members.append((user, account))
    for name in ["low", "high", "shared"]:
        case.accounts.append(f"add qos {name} Priority={random.randint(0, 9)} "
                             f"UsageFactor={random.choice([0.5, 1, 1, 2])}")
    case.accounts.append("modify account root set QOS=normal,low,high")


def add_priorities(case: Case, random: Random) -> None:
    if "priorities" not in case.topics:
        case.is_multifactor = random.random() < 0.5
        case.conf += [] if case.is_multifactor else ["PriorityType=priority/basic"]
        return
    case.fair_share_weight = random.choice([10000, 100000])
    case.conf.append(f"PriorityWeightFairshare={case.fair_share_weight}")
    for factor in ["Age", "Assoc", "JobSize", "Partition", "QOS"]:
        case.conf.append(f"PriorityWeight{factor}={random.choice([0, 1000, 5000, 20000])}")
    flags = [random.choice(["", "", "NO_FAIR_TREE", "DEPTH_OBLIVIOUS"])]
    case.lags = flags != [""]
    flags += [flag for flag in ["MAX_TRES", "SMALL_RELATIVE_TO_TIME", "INCR_ONLY",
                                "NO_NORMAL_ASSOC", "NO_NORMAL_PART", "NO_NORMAL_QOS"]
              if random.random() < 0.15]
    if any(flags):
        case.conf.append(f"PriorityFlags={','.join(filter(None, flags))}")
    if random.random() < 0.5:
        case.conf.append("PriorityWeightTRES=CPU=1000,Mem=2000,GRES/card=3000,License/tool=500")
    case.conf += [f"PriorityDecayHalfLife={random.choice([60, 600, 10080])}",
                  f"PriorityMaxAge={random.choice([45, 600])}",
                  f"PriorityFavorSmall={random.choice(['NO', 'YES'])}",
                  f"FairShareDampeningFactor={random.choice([1, 1, 3])}"]


def add_limits(case: Case, random: Random) -> None:
    """None is below what one job may ask for, so every job can start."""
    def limit(jobs: str, tres: str) -> str:
        return random.choice([f"{jobs}={random.randint(1, 3)}"] * 2 + [
            f"{tres}={amount}" for amount in
            ["cpu=12", "cpu=16", "mem=12000", "gres/card=2", "license/tool=4", "node=3"]])

    for user, account in random.sample(case.members, 3):
        case.limits.append(f"modify user {user} where Account={account} set "
                           + limit(random.choice(["MaxJobs", "GrpJobs"]), "GrpTRES"))
    for _, account in random.sample(case.members, 2):
        case.limits.append(f"modify account {account} set {limit('GrpJobs', 'GrpTRES')}")
    for qos in ["low", "high", "shared"]:
        scope = random.choice([("GrpJobs", "GrpTRES"), ("MaxJobsPerUser", "MaxTRESPerUser"),
                               ("MaxJobsPerAccount", "MaxTRESPerAccount")])
        case.limits.append(f"modify qos {qos} set {limit(*scope)}")
    if random.random() < 0.5:
        case.limits.append("modify qos high set Flags=OverPartQOS")


def add_preemption(case: Case, random: Random) -> None:
    by_tier = "tiers" in case.topics and random.random() < 0.5
    case.conf += [f"PreemptType=preempt/{'partition_prio' if by_tier else 'qos'}",
                  f"PreemptMode={random.choice(['CANCEL', 'REQUEUE'])}"]
    if not by_tier:
        # Were a QOS neither above nor below the others, Slurm's order would be up to qsort.
        case.accounts.append("modify qos high set Preempt=low,normal")


def make_job(case: Case, random: Random, submit: int) -> Job:
    """May return one that no nodes can run."""
    runtime = random.randint(1, 8)
    user, account = random.choice(case.members)
    job = Job(submit, runtime, runtime + random.choice([0, 1, 3, 8]), user, account,
              random.choice(list(case.partitions)), random.choice(["normal", "low", "high"]),
              nodes=random.choice([1, 1, 1, 2, 2, 3]), cpus=random.choice([1, 2, 3, 4, 4]),
              memory=random.choice([500, 1000, 3000]), cards=0)
    if job.nodes < 3 and random.random() < 0.15:
        job.cards = random.randint(1, 2 // job.nodes)
    if "licenses" in case.topics and random.random() < 0.4:
        job.licenses = random.randint(1, 4)
    if "priorities" in case.topics and random.random() < 0.2:
        job.nice = random.randint(1, 3000)
    if "features" in case.topics and random.random() < 0.3:
        job.constraint = random.choice(["red", "blue"])
    for reservation in case.reservations:
        # Slurm holds a job whose reservation has ended.
        if submit <= reservation.start and random.random() < 0.2:
            job.reservation = reservation.name
            job.limit = job.runtime = 1
    return job


def can_run(case: Case, job: Job) -> bool:
    nodes = case.partitions[job.partition]
    for reservation in case.reservations:
        if reservation.name == job.reservation:
            nodes = [node for node in nodes if node in reservation.nodes]
    return job.nodes <= sum(node.cards >= job.cards and job.constraint in ("", node.feature)
                            for node in nodes)


def generate(seed: int, topics: list[str] | None, jobs: int) -> Case:
    """With no topics given, the seed picks about half of them, and mostly backfill."""
    random = Random(seed)
    picked = [topic for topic in USUAL_TOPICS if random.random() < 0.5]
    picked += ["backfill"] * (seed % 4 != 0)
    case = Case(picked if topics is None else topics)
    bf_interval = STEP if "backfill" in case.topics else -1
    case.conf += ["AccountingStorageEnforce=limits,qos", f"PriorityCalcPeriod={STEP // 60}",
                  f"SchedulerParameters=bf_licenses,sched_interval={STEP},"
                  f"bf_interval={bf_interval}"]
    add_machine(case, random)
    add_accounts(case, random)
    add_priorities(case, random)
    if "limits" in case.topics:
        add_limits(case, random)
    if "preemption" in case.topics:
        add_preemption(case, random)
    if "reservations" in case.topics:
        start = random.randint(3, 8)
        nodes = random.sample(case.nodes, 2)
        case.reservations.append(Reservation("course", start, start + 12, nodes))
    submit = 0
    while len(case.jobs) < jobs:
        job = make_job(case, random, submit)
        if can_run(case, job):
            case.jobs.append(job)
            submit += random.random() < 0.3
    return case
