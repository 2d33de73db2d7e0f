"""Loss against time at several budgets, beside AutoGluon and the earlier release."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.fitting.fits import Measured, measure, stored
from benchmarks.fitting.targets import BEST_PRESET, MEDIUM_PRESET, Cases, at_default, at_length
from benchmarks.quality.holdout import Outcome, run_rival
from benchmarks.quality.sources import header, line

PLOT = Path(__file__).parents[2] / "docs" / "images" / "fit-budgets.svg"
_RIVALS = {"AutoGluon, medium, 120 s": MEDIUM_PRESET, "AutoGluon, best, 120 s": BEST_PRESET}

Point = tuple[float, float]  # CPU seconds, and the change in loss in per cent


def loss_against_time(drawn: Cases) -> Iterator[str]:
    cases = drawn["working"]
    release = [stored(case, "release") for case in cases]

    def point(fits: Sequence[Measured | Outcome]) -> Point:
        ratios = [a.loss / b.loss for a, b in zip(fits, release, strict=True)]
        seconds = np.exp(np.mean(np.log([each.seconds for each in fits])))
        return seconds, 100 * np.expm1(np.mean(np.log(ratios)))

    ours = {
        f"{n} s": point([measure(c, f"advised@{n}", seconds=n) for c in cases]) for n in (5, 15)
    }
    ours |= {"60 s": point([*map(at_default, cases)]), "600 s": point([*map(at_length, cases)])}
    others = {"Release 1.1": point(release)}
    for name, rival in _RIVALS.items():
        run_rival(rival, cases)
        others[name] = point([case.rival(rival) for case in cases])
    yield header(f"{len(cases)} working tables", "CPU seconds", "Loss against the release")
    for name, (seconds, loss) in (ours | others).items():
        yield line([name, f"{seconds:.1f}", f"{loss:+.1f}%"])
    _plot(ours, others, len(cases))


def _plot(ours: dict[str, Point], others: dict[str, Point], tables: int) -> None:
    figure = Figure((6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="0.8")
    axes.plot(*np.transpose([*ours.values()]), marker="o", label="autogrd.fit, by budget")
    for budget, point in ours.items():
        axes.annotate(budget, point, (5, 5), textcoords="offset points", color="C0")
    for (name, point), marker in zip(others.items(), "sv^", strict=True):
        axes.plot(*point, marker, label=name)
    axes.set(xscale="log", xlabel=f"CPU seconds used, geometric mean of {tables} tables")
    axes.set(ylabel="Loss against release 1.1, %")
    axes.set_xticks(ticks := (3, 10, 30, 100, 300), map(str, ticks))
    axes.minorticks_off()
    axes.legend(frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fit"}):
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})
