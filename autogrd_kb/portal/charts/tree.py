"""A hierarchy of algorithms as a tree, from its root on the left to their names on the right."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autogrd_kb.advice.models import Split

ROW_HEIGHT = 24


@dataclass(frozen=True)
class Node:
    x: float  # in percent of the width
    y: float  # in pixels
    side: str  # "left" or "right" if it lies within the chosen split
    name: str = ""  # of a leaf
    split: Split | None = None
    children: tuple["Node", ...] = ()


@dataclass
class Tree:
    leaves: list[Node] = field(default_factory=list)
    forks: list[Node] = field(default_factory=list)

    @property
    def height(self) -> int:
        return ROW_HEIGHT * len(self.leaves)


def tree_of(splits: Sequence[Split], chosen: Split) -> Tree:
    """`splits` come root first."""
    by_members = {frozenset([*split.left, *split.right]): split for split in splits}
    levels: dict[frozenset[str], int] = {}
    for members, split in sorted(by_members.items(), key=lambda entry: len(entry[0])):
        below = (levels.get(frozenset(side), 0) for side in (split.left, split.right))
        levels[members] = 1 + max(below)
    depth = max(levels.values())
    sides = {"left": set(chosen.left), "right": set(chosen.right)}
    tree = Tree()

    def place(members: frozenset[str]) -> Node:
        side = next((name for name, within in sides.items() if members <= within), "")
        split = by_members.get(members)
        if split is None:
            y = ROW_HEIGHT * (len(tree.leaves) + 0.5)
            tree.leaves.append(Node(100, y, side, ", ".join(sorted(members))))
            return tree.leaves[-1]
        children = place(frozenset(split.left)), place(frozenset(split.right))
        x = round(100 * (1 - levels[members] / depth), 2)
        y = (children[0].y + children[1].y) / 2
        tree.forks.append(Node(x, y, side, split=split, children=children))
        return tree.forks[-1]

    place(next(iter(by_members)))
    return tree
