"""The source of a seed's choices."""

import random
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


class Chooser(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def one_of(self, *items: Item) -> Item:
        return self.choice(items)

    def some(self, items: Iterable[Item], probability: float) -> list[Item]:
        return [item for item in items if self.chance(probability)]

    def maybe(self, probability: float, *items: Item) -> list[Item]:
        """All of them or none."""
        return list(items) if self.chance(probability) else []
