"""Which score counts, after any sequence of imports, corrections, retractions and restorations."""

from dataclasses import dataclass, field
from itertools import count

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autogrd_kb.evaluations.models import Evaluation, Event
from tests.server.cast import expect
from tests.server.test_imports import boards, send

ALGORITHMS = ["svm", "knn", "mlp", "lda", "xgboost"]
WHY = {"reason": "a test"}
clock = count()


@dataclass(eq=False)
class Score:
    value: float
    details: frozenset  # which of "protocol" and "parameter" are known
    corrects: "Score | None" = None  # only if it was typed in by hand
    retracted: bool = False
    born: int = field(default_factory=lambda: next(clock))


class Model:
    """The rules of docs/results.md, for one sheet with a row for each algorithm."""

    def __init__(self):
        self.imports, self.retracted = [], set()  # each import is a score by algorithm
        self.scores = {name: [] for name in ALGORITHMS}

    def given(self, name, standing=True):
        imports = (
            each for n, each in enumerate(self.imports) if not (standing and n in self.retracted)
        )
        return [each[name] for each in imports if name in each]

    def counted(self, name):
        def upheld(score):
            return score in self.given(name) or (score.corrects and upheld(score.corrects))

        imported = [score for score in self.given(name) if not score.retracted][-1:]
        by_hand = [s for s in self.scores[name] if s.corrects and upheld(s) and not s.retracted]
        return max(imported + by_hand, key=lambda score: score.born, default=None)

    def add(self, name, *fields):
        self.scores[name].append(Score(*fields))
        return self.scores[name][-1]

    def last(self, name):
        return next(reversed(self.given(name) or self.given(name, standing=False)), None)

    def find(self, name, value, details):
        """A row is the score that it was, the one that counts, or one that was retracted."""
        last, retracted = self.last(name), [s for s in self.scores[name][::-1] if s.retracted]
        if last in retracted and last.value == value:
            return last
        known = filter(None, (last, self.counted(name), *retracted))
        return next((s for s in known if (s.value, s.details) == (value, details)), None)

    def revise(self, name, value, details):
        last, counted, new = self.last(name), self.counted(name), self.add(name, value, details)
        if counted and counted is not last and last.value == value:  # a correction is kept
            self.add(name, counted.value, details, new)
        return new

    def send(self, sheet, details):
        """Returns whether it makes an import, which a sheet with nothing new does not."""
        kept = {name: scores[-1].details for name in sheet if (scores := self.given(name))}
        rows = {name: (value, details.union(kept.get(name, ()))) for name, value in sheet.items()}
        found = {name: self.find(name, *row) for name, row in rows.items()}
        news = {n for n, s in found.items() if not (s and (s.retracted or s in self.given(n)[-1:]))}
        if len(self.imports) - 1 in self.retracted and all(
            rows.get(name) == (score.value, score.details) or found.get(name) is score
            for name, score in self.imports[-1].items()
        ):
            news -= self.imports[-1].keys()
        if news:
            self.imports.append({n: found[n] or self.revise(n, *rows[n]) for n in sheet})
        return bool(news)


class KeepingASheet(RuleBasedStateMachine):
    def __init__(self, owner, dataset):
        super().__init__()
        self.owner, self.dataset, self.model = owner, dataset, Model()
        self.values = (n / 1000 for n in count(500))
        self.sheet = {name: next(self.values) for name in ALGORITHMS[:3]}
        self.details, self.import_ids, self.events = frozenset(), [], []
        self.start = transaction.savepoint()

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    def pick(self, data, retracted):
        """A stored version, with the model's: they are created in the same order."""
        name = data.draw(st.sampled_from([name for name in ALGORITHMS if self.model.scores[name]]))
        ids = Evaluation.objects.filter(algorithm__name=name).order_by("pk").values_list("pk")
        versions = [(pk, s) for (pk,), s in zip(ids, self.model.scores[name], strict=True)]
        return data.draw(
            st.sampled_from([v for v in versions if v[1].retracted == retracted] or versions)
        )

    @initialize()
    def first_import(self):
        self.import_the_sheet()

    @rule()
    def import_the_sheet(self):
        header = "algorithm,accuracy," + ("param_" * ("parameter" in self.details)) + "depth"
        rows = [f"{name},{value},3" for name, value in self.sheet.items()]
        fields = {"protocol": "5-fold"} if "protocol" in self.details else {}
        record = send(self.owner, rows, header=header, **fields)["id"]
        assert self.model.send(self.sheet, self.details) == bool(record)
        self.import_ids += [record] * bool(record)

    @rule(name=st.sampled_from(ALGORITHMS), data=st.data())
    def set_a_score_in_the_sheet(self, name, data):
        earlier = [score.value for score in self.model.scores[name]]
        self.sheet[name] = data.draw(st.sampled_from([next(self.values), *earlier]))
        self.import_the_sheet()

    @precondition(lambda self: len(self.sheet) > 3)
    @rule(data=st.data())
    def remove_a_row(self, data):
        del self.sheet[data.draw(st.sampled_from(sorted(self.sheet)))]
        self.import_the_sheet()

    @rule(detail=st.sampled_from(["protocol", "parameter"]))
    def add_or_drop_a_detail(self, detail):
        self.details ^= {detail}
        self.import_the_sheet()

    @rule(data=st.data())
    def retract_or_restore_an_import(self, data):
        number = data.draw(st.sampled_from(range(len(self.import_ids))))
        verb = "restore" if number in self.model.retracted else "retract"
        expect(self.owner.post(f"imports/{self.import_ids[number]}/{verb}/", WHY), 200)
        self.model.retracted ^= {number}

    @rule(name=st.sampled_from(ALGORITHMS))
    def correct_by_hand(self, name):
        if old := self.model.counted(name):
            pk, value = Evaluation.objects.live().get(algorithm__name=name).pk, next(self.values)
            expect(self.owner.post(f"evaluations/{pk}/correct/", {"value": value}), 201)
            self.model.add(name, value, old.details, old)

    @rule(data=st.data())
    def retract_a_version(self, data):
        pk, score = self.pick(data, retracted=False)
        expect(self.owner.post(f"evaluations/{pk}/retract/", WHY), 200)
        score.retracted = True

    # Restoring one row of a retracted import has a test of its own.
    @precondition(lambda self: not self.model.retracted)
    @rule(data=st.data())
    def restore_a_version(self, data):
        pk, score = self.pick(data, retracted=True)
        expect(self.owner.post("evaluations/restore/", {"ids": [pk]}), 200)
        score.retracted = False

    @invariant()
    def each_run_counts_once_as_the_model_says(self):
        counted = {name: s for name in ALGORITHMS if (s := self.model.counted(name))}
        assert sorted(
            (row["algorithm"], row["value"], row["protocol"] == "5-fold", bool(row["params"]))
            for row in self.owner.list("evaluations/")
        ) == sorted(
            (name, s.value, "protocol" in s.details, "parameter" in s.details)
            for name, s in counted.items()
        )
        standings = [pair for board in boards(self.owner, self.dataset) for pair in board.items()]
        assert sorted(standings) == sorted((name, s.value) for name, s in counted.items())

    @invariant()
    def events_are_only_added(self):
        before, self.events = self.events, list(Event.objects.order_by("pk").values_list())
        assert self.events[: len(before)] == before


@pytest.mark.slow
def test_any_sequence_counts_what_a_plain_model_does(owner, dataset):
    run_state_machine_as_test(
        lambda: KeepingASheet(owner, dataset),
        settings=settings(
            max_examples=10,
            stateful_step_count=15,
            derandomize=True,
            deadline=None,
            database=None,
        ),
    )
