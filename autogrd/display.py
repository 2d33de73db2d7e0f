"""Advice in words, for a terminal and for a notebook. Both show the same."""

from collections.abc import Mapping
from html import escape
from typing import Any

from autogrd import text
from ranking.advice.advice import AdviceDetails, AlgorithmPick, FiredRule
from ranking.results.result import Status
from ranking.vocabulary.words import counted

SHOWN = 10
_CONTEXT_SHOWN = 3


def advice_text(advice: AdviceDetails, model: Mapping[str, Any] | None, shown: int) -> str:
    return text.page(
        text.paragraph(_title(advice, model)),
        text.table(*_table(advice, shown)),
        *(text.section(title, items) for title, items in _sections(advice).items()),
    )


def advice_html(advice: AdviceDetails, model: Mapping[str, Any] | None) -> str:
    title = f"<p><strong>{escape(_title(advice, model))}</strong></p>"
    lists = "".join(html_list(*section) for section in _sections(advice).items())
    return f"<div>{title}{html_table(*_table(advice, SHOWN))}{lists}</div>"


def html_table(header: list[str], rows: list[list[str]]) -> str:
    """A column with nothing in it is left out."""
    used = [place for place in range(len(header)) if any(row[place] for row in rows)]
    head = _tags("th", [header[place] for place in used])
    body = "".join(f"<tr>{_tags('td', [row[place] for place in used])}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>" if rows else ""


def html_list(title: str, items: list[str]) -> str:
    return f"<p><strong>{escape(title)}</strong></p><ul>{_tags('li', items)}</ul>" if items else ""


def _tags(tag: str, contents: list[str]) -> str:
    return "".join(f'<{tag} style="text-align:left">{escape(item)}</{tag}>' for item in contents)


def _title(advice: AdviceDetails, model: Mapping[str, Any] | None) -> str:
    title = f"Advice for {advice.task} by {advice.metric}"
    if model is None:
        return title
    source = "the starter pack" if model["version"] == "starter" else f"model {model['version']}"
    return f"{title}, from {source} ({counted(model['datasets'], 'dataset')})"


def _table(advice: AdviceDetails, shown: int) -> tuple[list[str], list[list[str]]]:
    header = [
        "#",
        "Algorithm",
        "Family",
        "Expected regret",
        "Fit time",
        f"Measured {advice.metric}",
        "95% interval",
        "Remarks",
    ]
    rows = [
        [
            str(place),
            pick.name,
            pick.family,
            "" if pick.expected_regret is None else f"{pick.expected_regret:.1%}",
            _duration(pick.fit_seconds),
            _measured(pick),
            text.interval(pick.low, pick.high),
            _remarks(pick, advice),
        ]
        for place, pick in enumerate(advice.algorithms[:shown], start=1)
    ]
    return header, rows


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds >= 120:
        return f"{seconds / 60:,.0f} min"
    return "<0.1 s" if seconds < 0.1 else f"{seconds:.{int(seconds < 10)}f} s"


def _measured(pick: AlgorithmPick) -> str:
    if pick.measured is None:
        return "" if pick.status in (None, Status.OK) else str(pick.status)
    return text.number(pick.measured)


def _remarks(pick: AlgorithmPick, advice: AdviceDetails) -> str:
    remarks = {
        "tied for best": pick.tied,
        f"best of {pick.trials or 0:,} trials": (pick.trials or 0) > 1,
        f"under {pick.protocol}": pick.protocol not in (None, advice.protocol),
        "not installed": pick.install,
    }
    return ", ".join(remark for remark, holds in remarks.items() if holds)


def _rule_text(rule: FiredRule, advice: AdviceDetails) -> str:
    place = {pick.name: number for number, pick in enumerate(advice.algorithms)}

    def side(names: tuple[str, ...]) -> str:
        leader = min(names, key=lambda name: place.get(name, len(place)))
        return leader if len(names) == 1 else f"{leader} and {len(names) - 1} like it"

    usual = "" if rule.base_rate is None else f", against {rule.base_rate:.0%} with no rule"
    return (
        f"When {rule.text}, as here, expect {side(rule.favours)} to beat {side(rule.over)} "
        f"(right for {rule.precision:.0%} of held-out datasets{usual})."
    )


def _sections(advice: AdviceDetails) -> dict[str, list[str]]:
    similar = [f"{near.name} ({near.winner} won)" for near in advice.similar[:_CONTEXT_SHOWN]]
    context = [f"Similar datasets: {', '.join(similar)}."] if similar else []
    context += [_rule_text(rule, advice) for rule in advice.rules[:_CONTEXT_SHOWN]]
    return {
        "Why": [driver.text for driver in advice.reasons],
        "For context": context,
        "How good this advice has been": [advice.record.text] if advice.record else [],
        "Notes": list(advice.notes),
        "Warnings": list(advice.warnings),
    }
