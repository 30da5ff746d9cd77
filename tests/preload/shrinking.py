"""Cuts a program down to the steps that make it differ."""

from collections.abc import Callable

from program import Program, Step

# Without one of its steps, such a block may hang or crash of its own accord.
WHOLE = ("storm", "cancel")


def _shrink_block(block: list[Step], still_differs: Callable[[], bool]) -> None:
    for index in reversed(range(len(block))):
        removed = block.pop(index)
        if still_differs():
            continue
        block.insert(index, removed)
        if removed.words.split()[0] not in WHOLE:
            for inner in removed.blocks:
                _shrink_block(inner, still_differs)


def shrink(program: Program, still_differs: Callable[[], bool]) -> None:
    for preloads in (program.preloads_ahead, program.preloads_behind):
        kept = preloads[:]
        preloads.clear()
        if not still_differs():
            preloads += kept
    for _ in range(2):
        _shrink_block(program.script, still_differs)
