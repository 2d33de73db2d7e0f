"""Answer a question about a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ranking.advice import context, notes
from ranking.advice.advice import AdviceDetails, FamilyPick, Question
from ranking.advice.drivers import drivers
from ranking.advice.forecast import Forecast
from ranking.advice.model import ENOUGH_GROUPS, RankingModel
from ranking.advice.ordering import moved_first, moved_last, place
from ranking.advice.picks import PickBuilder
from ranking.advice.relatives import Relative
from ranking.catalogue import Configuration, configurations
from ranking.profiles.profile import Profile
from ranking.rankers.registry import check_method
from ranking.results.standings import Boards
from ranking.tables.table import Layout
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import family_for
from ranking.vocabulary.metrics import Metric

_TRY_NEXT = 3


def no_evidence(metric: Metric, question: Question) -> AdviceDetails:
    note = notes.too_little_evidence(metric.name, 0)
    return AdviceDetails(
        str(metric.task), metric.name, check_method(question.method), False, notes=(note,)
    )


def advise(
    model: RankingModel,
    profile: Profile,
    question: Question | None = None,
    *,
    known: Boards | None = None,
    relatives: Sequence[Relative] = (),
    families: Mapping[str, str] | None = None,
    recipes: Sequence[Configuration] = (),
    layout: Layout | None = None,
    key: str | None = None,
    with_code: bool = True,
) -> AdviceDetails:
    """Ranked families and algorithms, with the reasons.

    `known` are the dataset's own standings, and its `relatives` come newest first. `families`
    gives the family of any algorithm among them that the model has not met. `recipes` are the
    team's own, and replace catalogue entries of the same names. `key` is the dataset's, so that it
    is not its own neighbour. Writing each pick's code takes most of the time.
    """
    question, metric = _checked(question or Question(), model.metric, profile), model.metric
    method, forecast = question.method, Forecast.of(model, profile, known or {}, relatives)
    measured, outlook = forecast.measured, forecast.algorithms
    entries = {entry.name: entry for entry in (*configurations(metric.task), *recipes)}
    family_of = {
        **{name: entry.family for name, entry in entries.items()},
        **dict(zip(model.evidence.candidates, model.evidence.families, strict=True)),
        **(families or {}),
    }
    picker = PickBuilder(entries, family_of, model.fit_times.on(profile), measured, layout)

    champions = forecast.champions if method == "auto" else []
    names = [*outlook.names, *measured.by_algorithm, *champions, *(r.name for r in recipes)]
    allowed = [name for name in dict.fromkeys(names) if picker.meets(question, name)]
    lacking = {name for name in allowed if picker.install_command(name)}
    winner = forecast.winner.name if forecast.winner and method == "auto" else None
    placed = place(forecast, "algorithm", outlook, method, allowed, family_of, winner)
    placed = moved_last(placed, measured.failed)  # in sight, but at the end
    first = next((p.name for p in placed if p.name == winner or p.name not in lacking), None)
    placed = moved_first(moved_first(placed, champions), [first])
    picks = [picker.pick(entry, with_code) for entry in placed[: question.top]]

    members: dict[str, str] = {}
    for entry in placed:
        members.setdefault(family_of[entry.name], entry.name)
    leading = family_of[winner] if winner in allowed else None
    by_family = place(
        forecast, "family", forecast.families(family_of), method, members, {}, leading
    )

    untried = (entry.name for entry in placed if entry.name not in measured.by_algorithm)
    why_not = (
        notes.why_not_verified(forecast, method, picks[0], allowed, lacking) if picks else None
    )
    return AdviceDetails(
        str(metric.task),
        metric.name,
        method,
        enough_evidence=model.groups >= ENOUGH_GROUPS,
        families=tuple(
            FamilyPick(p.name, p.score, p.expected_regret, members[p.name])
            for p in by_family[: question.top]
        ),
        algorithms=tuple(picks),
        try_next=tuple(name for name in untried if name not in lacking)[:_TRY_NEXT],
        protocol=measured.protocol,
        drivers=drivers(forecast, method, picks[0].name) if picks else (),
        rules=context.fired_rules(model, forecast.features),
        similar=context.similar_datasets(model, forecast.features, key),
        record=context.held_out_record(model, method),
        notes=notes.notes(forecast, method, picks, why_not),
        warnings=tuple(notes.unfamiliarity(model, forecast.features)),
        why_not_verified=why_not,
    )


def _checked(question: Question, metric: Metric, profile: Profile) -> Question:
    """The question with its families as slugs."""
    check_method(question.method)
    if profile.task != metric.task:
        raise InputError(
            f"{metric.name} is a {metric.task} metric, and this table is for {profile.task}. "
            "Choose a metric of the table's task."
        )
    if question.top is not None and question.top < 1:
        raise InputError(f"top is {question.top}. Ask for at least 1.")
    slugs = tuple(family_for(metric.task, name).name for name in question.families)
    return replace(question, families=slugs)
