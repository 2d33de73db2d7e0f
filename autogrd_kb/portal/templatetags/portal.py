"""How numbers, names and code are written on every page."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince

from autogrd_kb.portal.forms.labels import LABELS
from autogrd_kb.portal.forms.results import OUTCOMES
from autogrd_kb.portal.protocols import protocol_title
from ranking.rankers.glossary import Term, terms_in
from ranking.vocabulary.families import find_family
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import counted

register = template.Library()
register.filter(protocol_title)

NOTHING = "–"
_SECTIONS = {
    "families": "algorithms",
    "groups": "datasets",
    "fits": "datasets",
    "imports": "results",
}
_BY_METRIC = {"portal:algorithms", "portal:rules", "portal:models"}
_QUOTED = re.compile(r"`([^`\n]+)`")


@register.filter
def percent(share: float | None, digits: int = 1) -> str:
    return NOTHING if share is None else f"{share:.{digits}%}"


@register.filter
def score(value: float | None, digits: int = 4) -> str:
    """To so many significant digits, with no exponent in the usual range."""
    if value is None:
        return NOTHING
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value:#.{digits}g}"


@register.filter
def beside(value: float, largest: float) -> str:
    """With the decimals that give the largest of its column three digits."""
    decimals = max(2 - math.floor(math.log10(abs(largest) or 1)), 0)
    return f"{value:z,.{decimals}f}"


@register.filter
def signed(value: float) -> str:
    return f"{'+' if value > 0 else ''}{score(value, 3)}"


@register.filter
def outcome(status: str) -> str:
    return OUTCOMES.get(status, status.capitalize())


@register.filter
def duration(seconds: float | timedelta | None) -> str:
    if seconds is None:
        return NOTHING
    if isinstance(seconds, timedelta):
        seconds = seconds.total_seconds()
    for unit, size in (("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    if seconds < 0.0995:
        return f"{max(1000 * seconds, 1):.0f} ms"
    return f"{seconds:.{int(seconds < 10)}f} s"


register.filter("count", counted)


@register.filter
def terms(rules: Iterable[Any]) -> Sequence[Term]:
    """The features that any of these rules names, each explained once."""
    return terms_in(" and ".join(rule.text for rule in rules))


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return NOTHING
    recent = timezone.now() - moment < timedelta(minutes=1)
    return format_html(
        '<time datetime="{}" title="{}">{}</time>',
        moment.isoformat(timespec="seconds"),
        f"{moment:%Y-%m-%d %H:%M %Z}",
        "just now" if recent else f"{timesince(moment, depth=1)} ago",
    )


@register.filter
def some(names: Sequence[str], most: int = 3) -> str:
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most} others"


@register.filter
def worded(message: object) -> SafeString:
    """A message for people at a form: an option in backticks is called by its field's label."""
    parts = _QUOTED.split(str(message))
    for place in range(1, len(parts), 2):
        label = LABELS.get(parts[place])
        parts[place] = f"“{label}”" if label else format_html("<code>{}</code>", parts[place])
    return mark_safe("".join(map(conditional_escape, parts)))


@register.filter
def lookup(mapping: dict, key: object) -> Any:
    return mapping.get(key)


@register.filter
def largest(records: Iterable[object], field: str) -> float:
    return max((getattr(record, field) or 0 for record in records), default=0)


def _family_title(slug: str, task: str) -> str:
    family = find_family(slug, Task(task))
    return family.title if family else slug


@register.simple_tag
def ways_in() -> dict[str, Any]:
    provider = settings.SIGN_ON
    return {"passwords": settings.PASSWORDS, "provider": provider and provider.name}


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("portal/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag(takes_context=True)
def with_metric(context: template.Context, route: str, *args: Any, **query: Any) -> str:
    """An address that keeps the metric which the user has chosen on this page."""
    if metric := context["request"].GET.get("metric"):
        query["metric"] = metric
    return reverse(route, args=args, query=query)


@register.simple_tag(takes_context=True)
def nav(context: template.Context, route: str, label: str, symbol: str) -> SafeString:
    """An entry of the main menu. It is current on every page beneath its address."""
    address, here = reverse(route), context["request"].path
    section, slash, rest = here[1:].partition("/")
    here = f"/{_SECTIONS.get(section, section)}{slash}{rest}"
    current = here == address if address == "/" else here.startswith(address)
    by_metric = route in _BY_METRIC
    return format_html(
        '<li><a id="menu-{}" href="{}" aria-current="{}"{}>{} <span>{}</span></a></li>',
        route.partition(":")[2],
        with_metric(context, route) if by_metric else address,
        "page" if current else "false",
        mark_safe(' hx-swap-oob="true"') if by_metric else "",
        icon(symbol),
        label,
    )


@register.simple_tag(takes_context=True)
def tab(context: template.Context, label: str, route: str, *args: Any, **query: Any) -> SafeString:
    current = context.get("tab", context["request"].resolver_match.view_name) == route
    address = with_metric(context, route, *args, **query)
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', address, "page" if current else "false", label
    )


@register.simple_tag
def family(slug: str, metric: Any) -> SafeString:
    """A link to the family's page, in its colour."""
    return format_html(
        '<a class="family f-{}" href="{}?metric={}">{}</a>',
        slug,
        reverse("portal:family", args=[slug]),
        quote(metric.name),
        _family_title(slug, metric.task),
    )


@register.simple_tag
def bar(value: float | None, whole: float = 1, family: str = "") -> str:
    """A bar for a table's cell. The figure stands beside it, so it is only decoration."""
    if value is None:
        return ""
    return format_html(
        '<svg class="bar{}" aria-hidden="true"><rect class="track" width="100%" height="8" rx="4"/>'
        '<rect width="{}%" height="8" rx="4"/></svg>',
        f" f-{family}" if family else "",
        round(min(100 * abs(value) / whole, 100), 1) if whole else 0,
    )


@register.simple_tag
def interval(
    value: float | None,
    low: float | None,
    high: float | None,
    scale: tuple[float, float],
    family: str = "",
) -> str:
    """A dot for a score, on a line for its interval. Like a bar, it is only decoration."""
    if value is None:
        return ""
    start, end = scale
    dot, left, right = (
        round(100 * ((value if at is None else at) - start) / (end - start), 1)
        if end > start
        else 50
        for at in (value, low, high)
    )
    return format_html(
        '<svg class="interval{}" aria-hidden="true"><line class="track" x2="100%" y1="6" y2="6"/>'
        '<line x1="{}%" x2="{}%" y1="6" y2="6"/><circle cx="{}%" cy="6" r="4"/></svg>',
        f" f-{family}" if family else "",
        left,
        right,
        dot,
    )


@register.filter
def written(params: Mapping[str, Any]) -> str:
    """Parameters as keyword arguments."""
    return ", ".join(f"{name}={value!r}" for name, value in params.items())


@register.inclusion_tag("portal/parts/field.html")
def field(bound: Any, suggestions: Iterable[str] = ()) -> dict[str, Any]:
    """A labelled control, with its help and its errors."""
    if suggestions:
        bound.field.widget.attrs.update(list=f"{bound.auto_id}_list", autocomplete="off")
    return {"field": bound, "suggestions": suggestions}


@register.inclusion_tag("portal/parts/export.html", takes_context=True)
def export(context: template.Context, name: str) -> dict[str, Any]:
    """A link to one of the page's lists as CSV, under the page's filters."""
    return {"request": context["request"], "name": name, "query": context["request"].GET}
