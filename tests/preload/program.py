"""A generated program: a main program of a pool, its script, and how it is started."""

from dataclasses import dataclass, field

from objects import Object


@dataclass
class Step:
    """A verb of parts/, with its words and its blocks of further steps."""

    words: str
    blocks: list[list["Step"]] = field(default_factory=list)

    def __str__(self) -> str:
        blocks = (" ".join(["(", *map(str, block), ")"]) for block in self.blocks)
        return " ".join([self.words, *blocks, ";"])


def step(words: str, *blocks: list[Step]) -> Step:
    return Step(words, list(blocks))


@dataclass
class Program:
    host: Object
    script: list[Step]
    objects: list[Object]  # all that it may load
    preloads_ahead: list[Object]
    preloads_behind: list[Object]
    probe_comes_first: bool
    variables: dict[str, str]
    launcher: list[str]

    def command(self) -> list[str]:
        return [*self.launcher, f"./{self.host.file}"]

    def text(self) -> str:
        return " ".join(map(str, self.script))
