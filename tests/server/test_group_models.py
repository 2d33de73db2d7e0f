"""One model from a group's snapshots, the model in use, and what each later snapshot sets off."""

import io
import json

import pandas as pd
import pytest
from django.db.models import F
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.groups.models import Challenger, Promotion, SnapshotCheck
from autogrd_kb.jobs import execution
from autogrd_kb.jobs.attempt import Attempt
from autogrd_kb.jobs.models import Job, State
from autogrd_kb.webhooks.models import Delivery
from ranking.catalogue.custom.capture import capture
from ranking.catalogue.custom.codec import recipe_to_json
from ranking.fitting.assembly import fit_model
from ranking.fitting.plan import Plan
from tests.harness.inline import run_jobs
from tests.harness.receiver import Receiver
from tests.server.cast import expect, names
from tests.server.months import (
    QUICK,
    arrive,
    ask_for,
    fit_group,
    month,
    promote,
    status,
    track_record,
    upload,
    work,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def january(owner):
    return arrive(owner, month(1), "january")


@pytest.fixture
def in_use(owner, january):
    promote(owner, model := fit_group(owner), "Our first")
    return model


def served(person, frame):
    rows = frame.drop(columns="label").to_dict("records")
    return expect(person.post("groups/predict/?group=churn", {"rows": rows}), 200)


def test_a_model_learns_each_shared_row_once_and_says_what_it_left_out(owner, teammate, january):
    upload(owner, month(9), "secret", visibility="private")
    upload(owner, month(8).rename(columns={"label": "late"}), "late", target="late")
    upload(owner, pd.concat([month(1)[:50], month(2)]), "february")
    assert owner.post("groups/fit/?group=churn", QUICK).status_code == 409
    work()
    fit = teammate.read(f"fits/{fit_group(owner)}/")
    used = {each["name"]: each["rows"] or each["reason"] for each in fit["snapshots"]}
    assert used == {
        "january": 100,
        "late": "It has another target, or another task.",
        "february": 200,
    }
    assert (fit["report"]["rows"], owner.list("evaluations/")) == (300, [])


def test_snapshots_go_by_their_rows_dates_unless_someone_dates_them(owner):
    for number, name in ((3, "march"), (1, "january")):
        upload(
            owner, month(number).assign(day=pd.date_range(f"2020-{number}-1", periods=150)), name
        )
    undated = arrive(owner, month(2), "february")
    assert names(status(owner)["snapshots"]) == ["january", "march", "february"]
    expect(owner.patch(f"datasets/{undated}/", {"as_of": "2020-06-30"}), 200)
    assert names(status(owner)["snapshots"]) == ["january", "february", "march"]

    Dataset.objects.update(date_found=None)  # as release 1.1 left them
    arrive(owner, month(4), "april", as_of="2020-08-31")
    assert names(status(owner)["snapshots"]) == ["january", "february", "march", "april"]


def test_predictions_follow_promotions_and_going_back_retraces_them(owner, teammate, in_use):
    second, third = (fit_group(owner, seed=seed) for seed in (1, 2))
    for model in (second, third, third):
        promotion = promote(teammate, model, "Newer")
    assert (promotion["author"], promotion["reason"], Promotion.objects.count()) == (
        "tom",
        "Newer",
        3,
    )
    assert "is in use" in expect(owner.delete(f"fits/{third}/"), 400)["detail"]
    for expected in (second, in_use):
        promote(owner, status(owner)["previous_model"])
        assert served(teammate, month(2))["model"] == expected
    assert status(owner)["previous_model"] is None
    assert [each["id"] for each in owner.list("fits/", group="churn") if each["in_use"]] == [in_use]


def test_the_track_record_is_of_new_rows_and_a_file_without_labels_gets_predictions(owner, in_use):
    arrive(owner, pd.concat([month(1), month(2)]), "february")
    arrive(owner, pd.concat([month(1), month(2)]).sample(frac=1), "again")
    march = arrive(owner, month(3, shift=3).drop(columns="label"), "march")
    arrive(owner, month(4).assign(label=None), "april")
    arrive(owner, month(5).drop(columns="other"), "may")
    scored, again, unlabelled, empty, narrower = track_record(owner)

    chances = [row["probability of yes"] for row in served(owner, month(2))["details"]]
    assert scored["score"] == pytest.approx(log_loss(month(2).label, chances))
    assert (scored["rows"], scored["holds"], scored["drifted"]) == (150, True, [])
    assert (again["rows"], again["score"], empty["rows"]) == (0, None, 150)
    assert (unlabelled["score"], unlabelled["drifted"]) == (None, ["other"])
    predicted = pd.read_csv(io.BytesIO(owner.get(f"datasets/{march}/predictions/").getvalue()))
    assert predicted.label.tolist() == served(owner, month(3, shift=3))["predictions"]
    assert "lacks 'other'" in narrower["problem"]
    assert not Challenger.objects.exists()
    assert owner.upload(content=b"a,b\n1,2\n", group="churn").status_code == 400


def test_after_a_break_a_clear_winner_goes_in_by_itself_and_webhooks_tell(owner, in_use, settings):
    settings.WEBHOOK_HOSTS = ["127.0.0.1"]
    hook = {
        "url": "http://127.0.0.1/never-called",
        "events": ["model.degraded", "challenger.ready"],
    }
    expect(owner.post("webhooks/", hook), 201)
    ask_for(owner, "promote")
    arrive(owner, month(2), "february")
    assert (status(owner)["model"], status(owner)["challenger"]["verdict"]) == (in_use, "tied")

    arrive(owner, month(3, rows=400, sign=-1), "march")
    winner = Challenger.objects.latest("pk")
    assert (status(owner)["model"], status(owner)["challenger"]) == (winner.model_id, None)
    assert winner.comparison["rows"] == len(winner.model.withheld_rows) == 120
    assert winner.model.report["history"]["rows"][-1] == 400 - 120
    told = [json.loads(each.body) for each in Delivery.objects.order_by("pk")]
    assert [(each["event"], each.get("promoted")) for each in told] == [
        ("challenger.ready", False),
        ("model.degraded", None),
        ("challenger.ready", True),
    ]
    promote(owner, in_use)
    work()
    assert (status(owner)["model"], Challenger.objects.count()) == (in_use, 2)


@pytest.mark.parametrize("between", [(), ("profile", "watch")])
def test_two_uploads_at_once_make_one_challenger(owner, in_use, between):
    ask_for(owner, "build")
    upload(owner, month(2), "february")
    for kind in between:
        run_jobs(kind)
    march = upload(owner, month(3), "march")
    run_jobs("profile", "watch")
    work()
    assert [each.model.dataset_id for each in Challenger.objects.all()] == [march]
    assert (len(track_record(owner)), FittedModel.objects.count()) == (2, 2)


def test_a_challenger_stops_waiting_for_a_profile_that_is_cancelled(owner, in_use):
    ask_for(owner, "build")
    february = upload(owner, month(2), "february")
    run_jobs("profile")
    march = upload(owner, month(3), "march")
    run_jobs("watch")
    assert not Challenger.objects.exists()
    expect(owner.post(f"jobs/{Job.objects.get(dataset=march).pk}/cancel/"), 200)
    run_jobs("watch")
    assert Challenger.objects.get().model.dataset_id == february


def test_a_worker_that_is_killed_after_each_write_loses_and_doubles_nothing(
    owner, in_use, monkeypatch
):
    ask_for(owner, "promote")
    upload(owner, month(2, rows=400, sign=-1), "february")
    run_jobs("profile")
    report, killed = Attempt.report, set()

    def die_at_each_new_stage(attempt, stage, progress):
        if attempt.job.kind == "watch" and stage not in killed:
            killed.add(stage)
            raise SystemExit
        report(attempt, stage, progress)

    monkeypatch.setattr(Attempt, "report", die_at_each_new_stage)
    while Job.objects.filter(kind__in=["watch", "fit"]).unfinished():
        try:
            work()
        except SystemExit:
            execution.hand_back(Job.objects.all())
    # As if each had been killed after its last write, and before it was marked as done.
    Job.objects.filter(kind__in=["watch", "fit"]).update(state=State.QUEUED)
    assert {job.state for job in work()} == {State.DONE}
    counts = [each.objects.count() for each in (SnapshotCheck, Challenger, Promotion, FittedModel)]
    assert (len(killed), counts) == (3, [1, 1, 2, 2])


def test_a_snapshot_says_first_which_models_go_private_or_are_deleted_with_it(owner, teammate):
    january = arrive(owner, month(1), "january", as_of="2020-02-01")
    promote(owner, first := fit_group(owner))
    december = arrive(owner, month(12), "december", as_of="2020-01-01")
    promote(owner, second := fit_group(owner))
    told = owner.read(f"datasets/{january}/")["learned_by"]
    assert (told["in_use"], told["others"]) == ([second], [first])
    assert f"Models {second} (in use), {first} learned" in told["notice"]

    expect(owner.patch(f"datasets/{december}/", {"visibility": "private"}), 200)
    assert [status(each)["model"] for each in (owner, teammate)] == [first, first]
    assert [len(status(each)["concerns"]) for each in (owner, teammate)] == [1, 0]
    assert "private dataset" in expect(owner.post(f"fits/{second}/promote/"), 400)["detail"]
    expect(owner.patch(f"datasets/{december}/", {"visibility": "team"}), 200)
    assert status(teammate)["model"] == second


def test_a_private_snapshot_is_scored_for_its_owner_and_sets_off_nothing(owner, teammate, in_use):
    ask_for(owner, "promote")
    work()
    jobs = teammate.list("jobs/", kind="watch")
    arrive(owner, month(2, sign=-1), "february", visibility="private")
    assert [each["holds"] for each in track_record(owner)] == [False]
    assert (track_record(teammate), teammate.list("jobs/", kind="watch")) == ([], jobs)
    assert not Challenger.objects.exists()


def test_a_snapshot_that_goes_private_during_a_fit_is_not_learned_from(owner, january, monkeypatch):
    arrive(owner, month(2), "february")
    report = Attempt.report

    def hide_at_the_end(attempt, stage, progress):
        if stage == "saving":
            Dataset.objects.filter(pk=january).update(visibility="private")
        report(attempt, stage, progress)

    monkeypatch.setattr(Attempt, "report", hide_at_the_end)
    fitted = FittedModel.objects.get(pk=fit_group(owner))
    assert (fitted.report["rows"], fitted.earlier_sources.count()) == (150, 0)


def test_a_private_group_keeps_its_model_when_someone_shares_a_namesake(owner, teammate):
    arrive(owner, month(1), "january", visibility="private")
    promote(owner, own := fit_group(owner))
    arrive(teammate, month(2), "february")
    assert [status(each)["model"] for each in (owner, teammate)] == [own, None]


def test_a_corrected_snapshot_is_checked_again(owner, in_use):
    february = arrive(owner, month(2), "february")
    SnapshotCheck.objects.update(rows=F("rows") + 1)
    expect(owner.patch(f"datasets/{february}/", {"missing": ["n/d"]}), 200)
    work()
    assert [each["rows"] for each in track_record(owner)] == [150]


def test_a_log_forgets_a_groups_name_when_the_dataset_that_lent_it_goes_private(
    owner, teammate, settings
):
    with Receiver() as receiver:
        settings.WEBHOOK_HOSTS = [f"127.0.0.1:{receiver.server_port}"]
        hook = {"url": receiver.url, "events": ["model.degraded"]}
        log = f"webhooks/{expect(teammate.post('webhooks/', hook), 201)['id']}/deliveries/"
    lender = arrive(owner, month(0, rows=60), "churn", group="")
    arrive(owner, month(1), "january")
    promote(owner, fit_group(owner))
    arrive(owner, month(2, sign=-1), "february")
    assert "churn" in teammate.get(log).text
    expect(owner.patch(f"datasets/{lender}/", {"visibility": "private"}), 200)
    assert "churn" not in teammate.get(log).text


@pytest.fixture
def recipe_of_january(owner, january, monkeypatch):
    """It is the champion there, and all that a fit tries if it is offered."""
    monkeypatch.setattr(
        Plan, "next", lambda plan, trials, *_: None if trials else plan.candidates.get("ours")
    )
    recipe = recipe_to_json(capture(LogisticRegression(C=7)))
    expect(owner.post("algorithms/", {"name": "ours", "recipe": recipe, "dataset": january}), 201)
    owner.submit(january, {"ours": 0.1}, metric="log_loss", params={"version": 1})
    return "ours"


def fit_with_weights(owner, dataset):
    """Such a fit stores no scores."""
    asked = {"budget": 60, "metric": "log_loss", "weight_column": "weight"}
    job = expect(owner.post(f"datasets/{dataset}/fit/", asked), 202)
    work()
    return f"fits/{job['fit']}/"


def test_a_recipe_is_as_shared_as_the_models_that_tried_it(
    owner, teammate, january, recipe_of_january
):
    february = arrive(owner, month(2).assign(weight=[1, 2] * 75), "february")
    fit = fit_with_weights(owner, february)
    for dataset, visibility, is_seen in [
        (january, "private", True),
        (february, "private", False),
        (february, "team", True),
    ]:
        expect(owner.patch(f"datasets/{dataset}/", {"visibility": visibility}), 200)
        listed = names(teammate.list("algorithms/", search=recipe_of_january))
        assert ('"ours"' in teammate.get(fit).text, "ours" in listed) == (is_seen, is_seen)


def test_a_recipe_that_goes_private_during_a_fit_is_not_in_the_model(
    owner, teammate, january, recipe_of_january, monkeypatch
):
    february = arrive(owner, month(2).assign(weight=[1, 2] * 75), "february")

    def hide_once_it_is_planned(*arguments):
        expect(owner.patch(f"datasets/{january}/", {"visibility": "private"}), 200)
        return fit_model(*arguments)

    monkeypatch.setattr("autogrd_kb.fits.work.fit_model", hide_once_it_is_planned)
    fit = teammate.read(fit_with_weights(owner, february))
    assert fit["state"] == "ready" and '"ours"' not in json.dumps(fit)
