"""A model in words, for a terminal, and with plots for a notebook."""

from collections import defaultdict
from html import escape

from autogrd import text
from autogrd.display import html_list, html_table
from autogrd.fitting import plots
from ranking.fitting.report import FitReport
from ranking.vocabulary.words import counted

_HEADER = ["Algorithm", "Score", "95% interval", "Seconds", "Weight", "Note"]


def summary_text(report: FitReport, target: str) -> str:
    return text.page(
        text.paragraph(_headline(report, target)),
        text.table(_HEADER, _rows(report)),
        text.section("Notes", _notes(report)),
    )


def summary_html(report: FitReport, target: str) -> str:
    figures = "".join(plots.figures(report))
    return (
        f"<div><p><strong>{escape(_headline(report, target))}</strong></p>"
        f"{html_table(_HEADER, _rows(report))}"
        f'<div style="display:flex;flex-wrap:wrap;gap:2em">{figures}</div>'
        f"{html_list('Notes', _notes(report))}</div>"
    )


def _headline(report: FitReport, target: str) -> str:
    members = report.members
    what = f"A blend of {len(members)} algorithms" if members[1:] else members[0].algorithm
    sentences = [
        f"{what} predicts {target!r}, from {counted(report.rows, 'row')} in {report.seconds:.1f} s."
    ]
    if report.score is not None:
        within = "" if report.low is None else f" ({_interval(report.low, report.high)})"
        score = text.number(report.score)
        sentences.append(f"On {report.scored_on}, expect {report.metric} {score}{within}.")
    if (held := report.holdout) and held.score is not None and held.promised is not None:
        verdict = "" if held.holds else ", which does not hold there"
        sentences.append(f"Cross-validation gave {text.number(held.promised)}{verdict}.")
    if report.random_score is not None:
        sentences.append(f"A random split gives {text.number(report.random_score)}.")
    if report.baseline is not None:
        sentences.append(f"A constant guess gets {text.number(report.baseline)}.")
    if report.quantile is not None:
        sentences.append(f"It predicts the {report.quantile:g} quantile.")
    if report.history:
        sentences.append(str(report.history))
    if report.threshold not in (None, 0.5):
        sentences.append(
            f"It says {report.classes[-1]!r} above a probability of {report.threshold:.3g}."
        )
    return " ".join(sentences)


def _notes(report: FitReport) -> list[str]:
    places = defaultdict(list)
    for place, reason in enumerate(report.history.reasons if report.history else (), start=1):
        places[reason].append(str(place))
    left_out = (f"Snapshot {', '.join(each)}: {why}" for why, each in places.items() if why)
    return [*report.notes, *left_out]


def _rows(report: FitReport) -> list[list[str]]:
    return [
        [
            entry.algorithm,
            text.number(entry.score),
            _interval(entry.low, entry.high),
            f"{entry.seconds:.1f}",
            f"{entry.weight:.0%}" if entry.weight else "",
            entry.note and f"{entry.status}: {entry.note}"[:90],
        ]
        for entry in report.leaderboard
    ]


def _interval(low: float | None, high: float | None) -> str:
    return "" if low is None else f"{text.number(low)} to {text.number(high)}"
