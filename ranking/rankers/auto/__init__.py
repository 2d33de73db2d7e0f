"""`auto`, the served default. docs/quality.md explains the method and measures it.

`space` places datasets, `regression` predicts each candidate's regret there, `relatives` corrects
that near look-alikes, `caution` discounts what is known only far away, `outlook` picks a varied top
three, `belief` takes in measured results, and `ranker` chooses by validation which features to use.
"""

from ranking.rankers.auto.ranker import AutoRanker

__all__ = ["AutoRanker"]
