"""What is known of a library or main program of a pool."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Object:
    name: str
    file: str
    traits: list[str] = field(default_factory=list)  # for the reader of a difference
    needs: list["Object"] = field(default_factory=list)
    binds_now: bool = False

    # Of a provider: a stand-in or an OpenMP runtime
    provides: str = ""
    hidden: list[str] = field(default_factory=list)
    is_real: bool = False
    older_release: str = ""  # a file that others may be linked against in its place

    # Of an actor
    mode: str = ""
    calls: list[str] = field(default_factory=list)  # families
    throws: bool = False

    def closure(self) -> list["Object"]:
        return closure_of(self.needs, self)

    def is_complete(self) -> bool:
        """Whether it brings every function that it and its libraries call."""
        brought = {each.provides for each in self.closure() if not each.hidden}
        return all(family in brought for each in self.closure() for family in each.calls)

    def __str__(self) -> str:
        needs = [f"needs {need.file}" for need in self.needs]
        return f"{self.file}: {', '.join(filter(None, [self.mode, *self.traits, *needs]))}"


def closure_of(roots: list[Object], *first: Object) -> list[Object]:
    return list(dict.fromkeys([*first, *(each for root in roots for each in root.closure())]))
