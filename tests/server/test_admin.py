import html
import re

import pytest
from django.contrib.admin import site
from django.urls import reverse

from autogrd_kb.accounts.models import User
from autogrd_kb.advice.models import MetaRule, Split, TrainedModel
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Algorithm, Evaluation, Metric
from autogrd_kb.jobs.models import Job


@pytest.fixture
def browser(client, admin):
    client.force_login(admin.user)
    return client


def page(model, view, *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=args)


def act(browser, model, action, ids, **fields):
    form = {"action": action, "_selected_action": ids, **fields}
    return browser.post(page(model, "changelist"), form, follow=True).content.decode()


@pytest.mark.slow
def test_every_record_can_be_listed_searched_and_opened(browser, owner, taught, table):
    owner.read(f"datasets/{table}/recommendation/")
    reverse("admin:index")  # the admin's modules load with the addresses
    for model in site._registry:
        assert browser.get(page(model, "changelist")).status_code == 200
        assert browser.get(page(model, "changelist"), {"q": "a"}).status_code == 200
        if record := model.objects.first():
            assert browser.get(page(model, "change", record.pk)).status_code == 200


def test_a_dataset_is_reembedded_and_one_without_a_file_says_why_not(browser, table, dataset):
    assert "only the profile" in act(browser, Dataset, "reembed", [table, dataset])
    assert Job.objects.get(kind="profile", state="queued").dataset_id == table


def test_a_job_is_cancelled_and_retried(browser, owner):
    job = Job.objects.get(dataset=owner.add_table())
    assert "Only a failed or cancelled job" in act(browser, Job, "retry", [job.pk])
    assert "Cancelled: 1." in act(browser, Job, "cancel", [job.pk])
    assert "Cancelled: 1." not in act(browser, Job, "cancel", [job.pk])
    act(browser, Job, "retry", [job.pk])
    assert [each.state for each in Job.objects.all()] == ["queued", "cancelled"]


def test_editing_and_deleting_a_dataset_are_audited_and_retrain(browser, admin, taught):
    form = {"name": "renamed", "group": "", "visibility": "private", "source": ""}
    browser.post(page(Dataset, "change", taught[0]), form)
    browser.post(page(Dataset, "delete", taught[1]), {"post": "yes"})
    actions = [(event["action"], event["subject"]) for event in admin.list("audit/", actor="ada")]
    assert actions[:2] == [("dataset.deleted", "table-101"), ("dataset.changed", "renamed")]
    assert Job.objects.filter(kind="train", state="queued").exists()


def test_a_model_is_pinned_and_retrained(browser, taught):
    model = TrainedModel.objects.get(metric__name="accuracy")
    act(browser, TrainedModel, "pin_version", [model.pk])
    act(browser, TrainedModel, "retrain_models", [model.pk])
    assert TrainedModel.objects.get(pinned=True) == model
    assert Job.objects.get(state="queued").payload == {"task": "classification", "force": True}


def test_results_are_retracted_only_with_a_reason(browser, owner, dataset):
    ids = owner.submit(dataset, {"svm": 0.8})["ids"]
    assert "Give a reason" in act(browser, Evaluation, "retract_with_reason", ids)
    act(browser, Evaluation, "retract_with_reason", ids, reason="a typo")
    assert not Evaluation.objects.live().exists()


def test_a_role_change_is_audited_and_opens_the_admin_site(browser, admin, owner):
    act(browser, User, "make_admin", [owner.user.pk])
    assert admin.list("audit/")[0]["detail"] == "From contributor to admin"
    browser.force_login(owner.user)
    assert browser.get(reverse("admin:index")).status_code == 200


def test_an_alias_sends_later_results_to_its_algorithm(browser, owner, dataset):
    owner.submit(dataset, {"our-net": 0.8}, family="NNET")
    algorithm = Algorithm.objects.get(name="our-net")
    form = {"family": algorithm.family_id, "aliases": '["xgb"]'}
    assert (
        b"already stands for" in browser.post(page(Algorithm, "change", algorithm.pk), form).content
    )
    browser.post(page(Algorithm, "change", algorithm.pk), form | {"aliases": '["netty"]'})
    owner.submit(dataset, {"Netty": 0.8})
    assert algorithm.evaluations.count() == 2


def test_a_metric_is_added_unless_its_name_is_taken(browser):
    form = {"name": "mse", "task": "regression", "aliases": "[]"}
    assert b"already stands for" in browser.post(page(Metric, "add"), form).content
    browser.post(page(Metric, "add"), form | {"name": "mape"})
    assert Metric.objects.get(name="mape").higher_is_better is False


def test_retracting_the_starter_packs_results_needs_a_tick_and_has_a_way_back(
    browser, owner, dataset
):
    ids = owner.submit(dataset, {"svm": 0.8, "knn": 0.7, "mlp": 0.6})["ids"]
    Evaluation.objects.filter(pk__in=ids[:2]).update(source="starter")
    everything = {"reason": "a test", "select_across": 1}
    assert "2 of these 3" in act(browser, Evaluation, "retract_with_reason", ids[:1], **everything)
    assert Evaluation.objects.live().count() == 3

    told = act(browser, Evaluation, "retract_with_reason", ids[:1], starter="on", **everything)
    link = html.unescape(re.search(r'href="([^"]+)">list them', told)[1])
    form = {"action": "restore_retracted", "_selected_action": ids[:1], "select_across": 1}
    assert (
        b"Restored: 3."
        in browser.post(page(Evaluation, "changelist") + link, form, follow=True).content
    )
    assert owner.read(f"datasets/{dataset}/best/")["rivals"] == 2


def test_meta_rules_are_found_by_algorithm_and_name_their_model(browser, taught):
    model = TrainedModel.objects.get()
    split = Split.objects.create(model=model, position=99, left=["xgboost"], right=["mlp"])
    rule = {"conditions": [], "favours_left": True, "support": 9, "precision": 1, "passed": True}
    MetaRule.objects.create(split=split, text="When rows abound", **rule)
    listed = browser.get(page(MetaRule, "changelist"), {"q": "xgboost"}).content.decode()
    assert "When rows abound" in listed
    assert "accuracy v1" in listed
