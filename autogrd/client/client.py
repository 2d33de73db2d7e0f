"""A team's knowledge base, from Python.

Each resource's work is in its own module. Those that load pandas are imported inside methods.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, Self, SupportsFloat, Unpack

from autogrd import options
from autogrd.client import groups
from autogrd.client.champion import Champion, fetch_champion
from autogrd.client.connection import RETRIES, TIMEOUT_SECONDS, WAIT_SECONDS, Connection, given
from autogrd.client.credentials import find_credentials
from autogrd.client.datasets import DatasetReference, DatasetResolver
from autogrd.client.groups import (
    GroupStatus,
    PromotionReceipt,
)
from autogrd.client.jobs import wait_for
from autogrd.client.models import StoredModel, model_address, stored_models
from autogrd.client.replies import (
    Comparison,
    Dataset,
    Evaluation,
    ImportReceipt,
    ImportSummary,
    Job,
    Receipt,
    Recipe,
    Webhook,
    from_json,
    id_of,
)
from autogrd.client.results import (
    OneImport,
    OneResult,
    Results,
    correct,
    import_address,
    post_ids,
    result_address,
    result_query,
    submit,
)
from autogrd.client.scores import protocol_name
from autogrd.client.sender import ResultSender
from autogrd.errors import InputError
from ranking.fitting.report import DEFAULT_BUDGET

if TYPE_CHECKING:
    import pandas as pd

    from autogrd.advice import Advice
    from autogrd.fitting.model import Model
    from ranking.runner.folds import Splitter


class Client:
    """`url` and `token` default to AUTOGRD_URL and AUTOGRD_TOKEN, then to `autogrd login`'s.

    A request gives up after `timeout` seconds of silence and is tried `retries` more times. A wait
    for a job ends after `wait_timeout` seconds. Wherever a method takes a dataset, it takes a
    `Dataset`, an id or a name.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = TIMEOUT_SECONDS,
        retries: int = RETRIES,
        wait_timeout: float = WAIT_SECONDS,
        progress: bool = True,
    ) -> None:
        credentials = find_credentials(url, token)
        self._connection = Connection(credentials, timeout, retries, wait_timeout, progress)
        self._datasets = DatasetResolver(self._connection)
        self._sender = ResultSender(self._datasets)
        self.url = self._connection.url

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    # Datasets

    def add_dataset(
        self,
        frame_or_path: Any,
        target: str | int,
        *,
        name: str | None = None,
        task: str | None = None,
        group: str | None = None,
        visibility: str | None = None,
        tags: str | Sequence[str] | None = None,
        notes: str | None = None,
        as_of: date | str | None = None,
        upload: bool = True,
        wait: bool = True,
        **reading: Unpack[options.ReadKeywords],
    ) -> Dataset:
        """Add a table, and wait until it is profiled. Adding the same again gives the same dataset.

        With `upload=False` the table stays here, and only its profile is sent. Relatives, such as
        monthly snapshots, should share a `group`. A "private" `visibility` keeps it from the team.
        `as_of` places a snapshot in its group, in place of its rows' dates or else today's.
        """
        options.check_keywords(reading, options.ReadKeywords)
        fields = options.reading_from(target, task, reading)
        described = {"name": name, "group": group, "visibility": visibility, "notes": notes}
        details = described | {"tags": options.listed(tags) or None, "as_of": as_of}
        return self._datasets.add(frame_or_path, fields, details, upload, wait)

    def dataset(self, dataset: DatasetReference) -> Dataset:
        return from_json(Dataset, self._datasets.fetch(dataset))

    def datasets(self, limit: int | None = None, **filters: Any) -> list[Dataset]:
        """Newest first. Filter by name, search, task, status, group, tag, visibility or owner."""
        return self._connection.records(Dataset, "datasets/", limit, **filters)

    def update_dataset(
        self,
        dataset: DatasetReference,
        *,
        name: str | None = None,
        group: str | None = None,
        visibility: str | None = None,
        tags: str | Sequence[str] | None = None,
        notes: str | None = None,
        as_of: date | str | None = None,
    ) -> Dataset:
        """Change what is given, and leave the rest. `tags` replace the present ones."""
        if visibility == "private":
            self._datasets.warn_of_model_in_use(dataset)
        changes = {"name": name, "group": group, "visibility": visibility, "notes": notes}
        return self._datasets.update(dataset, changes | {"tags": tags, "as_of": as_of})

    def delete_dataset(self, dataset: DatasetReference) -> None:
        """Remove it for good, with its file, its results and the models that learned from it."""
        self._datasets.warn_of_model_in_use(dataset)
        self._connection.delete(self._datasets.address(dataset))

    def splitter(self, dataset: DatasetReference) -> "Splitter":
        """The runner's folds, as a scikit-learn `cv` for the rows of the table as it was added.

        Give it as `protocol` too, and the scores are compared with the catalogue's.
        """
        return self._datasets.table(self._datasets.fetch(dataset)).splitter()

    # Advice and models

    def recommend(
        self,
        dataset: Any,
        target: str | int | None = None,
        task: str | None = None,
        metric: str | None = None,
        verify: int = 0,
        **keywords: Unpack[options.Keywords],
    ) -> "Advice":
        """The team's advice for a stored dataset or, given a `target`, for a frame or a file.

        A frame or a file is profiled here, and nothing of it is stored. The other arguments are
        those of `autogrd.recommend`.
        """
        options.check_keywords(keywords, options.Keywords)
        options.check_count("verify", verify, least=0)
        question = options.question_from(keywords)
        reading = options.reading_from(target, task, keywords)
        from autogrd.client.recommendations import about_dataset, about_table

        if target is not None:
            return about_table(self._sender, dataset, reading, metric, question, verify)
        if reading:
            raise InputError(f"{min(reading)} needs a target: a stored dataset is read as it was.")
        return about_dataset(self._datasets, dataset, metric, question, verify)

    def verify(
        self,
        dataset: DatasetReference,
        top: int | None = 3,
        *,
        algorithms: Sequence[str] | None = None,
        metric: str | None = None,
    ) -> "Advice":
        """Cross-validate the best `top` picks, store the scores, and return the new advice.

        `top=None` runs the whole catalogue, and `algorithms` just those entries or recipes. It is
        done here for a table added with `upload=False`, and otherwise by the server's workers.
        """
        if algorithms is None and top is not None:
            options.check_count("top", top, least=1)
            return self.recommend(dataset, metric=metric, verify=top)
        from autogrd.client.recommendations import about_dataset

        names = options.listed(algorithms)
        return about_dataset(self._datasets, dataset, metric, options.question_from({}), names)

    def fit(
        self,
        dataset: DatasetReference | None = None,
        metric: str | None = None,
        budget: float = DEFAULT_BUDGET,
        *,
        group: str | None = None,
        target: str | None = None,
        seed: int = 0,
        weight_column: str | None = None,
        holdout: Any = None,
        exposure: str | None = None,
        monotone: Mapping[str, int] | None = None,
        quantile: float | None = None,
        include: str | Sequence[str] | None = None,
        threads: int | None = None,
    ) -> "Model":
        """Build the best model from what the team knows, and store its members' scores.

        It is done here, on `threads` cores, for a table added with `upload=False`, and otherwise
        by the server's workers. For a `group`, they build one model from its snapshots, for the
        newest one's target unless you name another. The other options are those of `autogrd.fit`.
        """
        from autogrd.client.fitting import fit_dataset, fit_group

        asked = {"metric": metric, "budget": budget, "seed": seed, "weight_column": weight_column}
        further = {"exposure": exposure, "monotone": monotone, "quantile": quantile}
        asked |= given(further | {"include": options.listed(include)})
        if group is not None and dataset is None:
            return fit_group(self._connection, group, asked | {"target": target}, holdout)
        if dataset is None or group is not None or target is not None:
            raise InputError("Name either a dataset, or a group and perhaps its target.")
        return fit_dataset(self._datasets, dataset, asked, holdout, threads)

    def refit(self, model: Any, dataset: DatasetReference) -> "Model":
        """Have the workers train a model's members on an uploaded dataset, with no search."""
        from autogrd.client.fitting import build_on_server

        body = {"dataset": self._datasets.ready(dataset)["id"]}
        return build_on_server(self._connection, model_address(model, "refit/"), body)

    def set_threshold(self, model: Any, threshold: SupportsFloat) -> None:
        """Save a threshold, such as `model.tune_threshold` finds, in the server's own model."""
        self._connection.post(model_address(model, "threshold/"), {"threshold": float(threshold)})

    def model(self, number: Any = None, *, group: str | None = None) -> "Model":
        """A model that the server has built, by its id, or a group's model in use."""
        from autogrd.client.fitting import download_model

        if (number is None) == (group is None):
            raise InputError("Name either a model's id or a group.")
        chosen = number if group is None else groups.model_in_use(self._connection, group)
        return download_model(self._connection, chosen)

    def models(
        self, dataset: DatasetReference | None = None, limit: int | None = None, **filters: Any
    ) -> list[StoredModel]:
        """Newest first: all, or those that learned from `dataset`. Filters: group, state."""
        source = self._datasets.query(dataset).get("dataset")
        return stored_models(self._connection, limit, **filters | {"learned_from": source})

    # Groups

    def promote(self, model: Any, reason: str = "") -> PromotionReceipt:
        """Make a model, given as such or by its id, the one that its group uses."""
        return groups.promote(self._connection, model, reason)

    def roll_back(self, group: str, reason: str = "") -> PromotionReceipt:
        """Go back to the model that was in use before the present one."""
        return groups.roll_back(self._connection, group, reason)

    def group(self, name: str, *, wait: bool = True) -> GroupStatus:
        """Its model in use and its challenger, once the workers have seen to every snapshot."""
        awaited = ["profile", "watch", "fit"] * wait
        return GroupStatus.from_json(groups.status_after(self._connection, name, *awaited))

    def update_group(self, name: str, *, challengers: str) -> GroupStatus:
        """For a new snapshot, "build" a challenger, also "promote" a clear winner, or "off"."""
        address = groups.group_address("status", name)
        return GroupStatus.from_json(self._connection.patch(address, {"challengers": challengers}))

    def track_record(self, group: str, *, wait: bool = True) -> "pd.DataFrame":
        """How the model in use did on each later snapshot's new rows, oldest first.

        `holds` is False where it was clearly worse than promised, and `drifted` lists columns.
        """
        return groups.track_record(self._connection, group, wait)

    def predictions(self, dataset: DatasetReference) -> "pd.DataFrame":
        """What the group's model in use predicted for a snapshot without labels."""
        return groups.download_predictions(self._connection, self.dataset(dataset))

    # Results

    def submit(
        self,
        dataset: Any,
        algorithm: Any = None,
        metric: Any = None,
        value: Any = None,
        *,
        predictions: Any = None,
        family: str | None = None,
        params: Mapping[str, Any] | None = None,
        protocol: "str | Splitter | None" = None,
        status: str | None = None,
        fit_seconds: float | None = None,
        key: str | None = None,
        folds: Sequence[float] | None = None,
        url: str | None = None,
        tags: str | Sequence[str] | None = None,
        note: str | None = None,
        supersedes: OneResult | None = None,
    ) -> Receipt:
        """Contribute results, all or none. An algorithm is a name or an estimator.

            submit(dataset, "xgboost", "accuracy", 0.91)
            submit(dataset, model, "accuracy", cross_val_score(model, X, y))
            submit(dataset, model, cross_validate(model, X, y, scoring=["accuracy", "roc_auc"]))
            submit(dataset, fitted_grid_search)
            submit(dataset, model, predictions=cross_val_predict(model, X, y, cv=folds))
            submit(dataset, [{"algorithm": "svm", "metric": "accuracy", "value": 0.88}, ...])

        `predictions` are out-of-fold, on the folds of `splitter`, with a row for each of the
        table's: an array, a frame or a file. Every metric is computed from them.

        Results in a list may name their own datasets. A call with a `key` that was used before,
        such as a CI run's id, adds nothing. `url` is the run's page.
        """
        shared: dict[str, Any] = {"family": family, "params": params, "protocol": protocol}
        shared |= {"fit_seconds": fit_seconds, "folds": folds, "url": url, "tags": tags}
        shared |= {"status": status, "note": note, "supersedes": supersedes}
        return submit(self._sender, dataset, algorithm, metric, value, predictions, key, shared)

    def correct(
        self, result: OneResult, value: float | Sequence[float], *, note: str | None = None
    ) -> Evaluation:
        """Replace a score of your own by another, or by its folds. The record keeps both."""
        return correct(self._connection, result, value, note)

    def annotate(
        self,
        result: OneResult,
        *,
        url: str | None = None,
        tags: str | Sequence[str] | None = None,
        note: str | None = None,
    ) -> Evaluation:
        """Set the link, the tags or the note of a result of your own."""
        story = given({"url": url, "tags": options.listed(tags), "note": note})
        return from_json(Evaluation, self._connection.patch(result_address(result), story))

    def retract(self, results: Results, reason: str) -> int:
        """Withdraw results of your own, and return how many were still standing."""
        return post_ids(self._connection, "retract", results, reason=reason).get("retracted", 0)

    def restore(self, results: Results) -> int:
        """Undo a retraction, and return how many count again."""
        return post_ids(self._connection, "restore", results).get("restored", 0)

    def evaluations(
        self, dataset: DatasetReference | None = None, limit: int | None = None, **filters: Any
    ) -> list[Evaluation]:
        """Newest first.

        Filters: algorithm, family, metric, protocol, author, tag, since, until, retracted, and
        param, as in `param={"max_depth": 6}`.
        """
        query = result_query(filters) | self._datasets.query(dataset)
        return self._connection.records(Evaluation, "evaluations/", limit, **query)

    # Imports

    def import_results(
        self,
        path: str | os.PathLike[str],
        *,
        dataset: DatasetReference | None = None,
        dry_run: bool = False,
        skip_unknown_datasets: bool = False,
        **reading: Any,
    ) -> ImportReceipt:
        """Submit a file of results.

        `algorithm`, `family`, `metric` and `protocol` supply what it lacks. `percent`, `columns`,
        `delimiter`, `encoding`, `decimal` and `sheet` overrule the reader's guesses.
        """
        fields = {"dry_run": dry_run, "skip_unknown_datasets": skip_unknown_datasets, **reading}
        return self._sender.import_file(path, dataset, fields)

    def import_study(
        self,
        study: Any,
        dataset: DatasetReference,
        algorithm: str | None = None,
        metric: str | Sequence[str | None] | None = None,
        protocol: "str | Splitter | None" = None,
        *,
        family: str | None = None,
        dry_run: bool = False,
    ) -> ImportReceipt:
        """Submit an Optuna study's trials. Called again, it adds only what is new.

        `metric` is what the objective returns, such as "roc_auc", "neg_rmse" or "1-accuracy".
        """
        from autogrd.client.trackers.optuna import StudyImport

        importer = StudyImport(self._sender, dataset, algorithm, metric, protocol, family)
        return importer.send(study, dry_run=dry_run)

    def study_callback(
        self,
        dataset: DatasetReference,
        algorithm: str | None = None,
        metric: str | Sequence[str | None] | None = None,
        protocol: "str | Splitter | None" = None,
        *,
        family: str | None = None,
    ) -> Callable[[Any, Any], None]:
        """For `study.optimize(callbacks=[...])`: it submits each trial as it ends."""
        from autogrd.client.trackers.optuna import StudyImport

        importer = StudyImport(self._sender, dataset, algorithm, metric, protocol, family)
        return importer.callback()

    def import_mlflow(
        self,
        experiment: str | int,
        tracking_uri: str | None = None,
        dataset: DatasetReference | None = None,
        **options: Any,
    ) -> ImportReceipt:
        """Submit an MLflow experiment's runs. Called again, it adds only what is new.

        It also takes `algorithm`, `family`, `metric`, `protocol`, `percent` and `dry_run`.
        `history` says what counts of a metric that a run logged several times: "folds" (their
        mean), "last", "first", "best" or "worst", or a dict of these by the metric's name.
        """
        from autogrd.client.trackers.mlflow import import_experiment

        return import_experiment(self._sender, experiment, tracking_uri, dataset, **options)

    def imports(self, limit: int | None = None) -> list[ImportSummary]:
        """Imported files, studies and experiments, newest first."""
        return self._connection.records(ImportSummary, "imports/", limit)

    def retract_import(self, imported: OneImport, reason: str) -> int:
        """Withdraw all of an import's results, and return how many were still standing."""
        address = import_address(imported, "retract/")
        return self._connection.post(address, {"reason": reason})["retracted"]

    def restore_import(self, imported: OneImport) -> int:
        return self._connection.post(import_address(imported, "restore/"))["restored"]

    # Champions, recipes and webhooks

    def best(
        self,
        dataset: DatasetReference | None = None,
        group: str | None = None,
        metric: str | None = None,
        *,
        protocol: Any = None,
    ) -> Champion:
        """The champion of a dataset, or of a group. Raises `NotFound` if there is no result."""
        protocol = protocol and protocol_name(protocol)
        return fetch_champion(self._datasets, dataset, group, metric=metric, protocol=protocol)

    def trials(
        self, dataset: DatasetReference, algorithm: str, n: int = 5, metric: str | None = None
    ) -> list[dict[str, Any]]:
        """Up to `n` varied settings to try first, best first. `warm_start` gives them to Optuna.

        They come from this dataset, then its relatives, then similar tables, then the catalogue.
        Values that no range holds, such as None, 0 and "auto", are left out.
        """
        from autogrd.client.trials import fetch_trials, for_any_range

        return for_any_range(fetch_trials(self._datasets, dataset, algorithm, n, metric)[0])

    def warm_start(
        self,
        study: Any,
        dataset: DatasetReference,
        algorithm: str,
        n: int = 5,
        metric: str | None = None,
    ) -> None:
        """Begin an Optuna study with `trials`, each value moved to the nearest in its search space.

        It wraps `study.sampler`, so call it in each process that optimises the study.
        """
        from autogrd.client.trackers.warm_start import enqueue
        from autogrd.client.trials import fetch_trials

        enqueue(study, *fetch_trials(self._datasets, dataset, algorithm, n, metric))

    def compare(
        self,
        dataset: DatasetReference,
        a: str,
        b: str,
        metric: str | None = None,
        *,
        protocol: Any = None,
    ) -> Comparison:
        """Whether `a` is really better than `b`, by a paired test on their fold scores."""
        path, protocol = (
            self._datasets.address(dataset, "compare/"),
            protocol and protocol_name(protocol),
        )
        sent = self._connection.get(path, a=a, b=b, metric=metric, protocol=protocol)
        return from_json(Comparison, sent)

    def register(
        self,
        name: str,
        estimator: Any,
        *,
        family: str | None = None,
        description: str | None = None,
        dataset: DatasetReference | None = None,
        reveal: bool = False,
        new_version: bool = False,
    ) -> Recipe:
        """Store a pipeline's settings as a recipe that the team can verify, blend and rebuild.

        A changed pipeline becomes the name's next version; to follow a teammate's, confirm with
        `new_version`. The whole team sees the column names and labels in it, unless a private
        `dataset` keeps it to itself. Those of a table added with `upload=False` are refused,
        unless you `reveal` them.
        """
        from autogrd.client.recipes import shareable_json

        recipe = shareable_json(estimator, {} if reveal else self._datasets.secrets())
        body: dict[str, Any] = {"name": name, "recipe": recipe}
        body |= {"family": family, "description": description, "new_version": new_version or None}
        return from_json(
            Recipe,
            self._connection.post("algorithms/", given(body) | self._datasets.query(dataset)),
        )

    def recipes(self, *, retired: bool = False) -> list[Recipe]:
        """The newest version of each that is in use, or of each that is `retired`."""
        from autogrd.client.recipes import registered

        return [from_json(Recipe, row) for row in registered(self._connection, not retired)]

    def update_recipe(
        self,
        recipe: Recipe | str | int,
        *,
        description: str | None = None,
        retired: bool | None = None,
    ) -> Recipe:
        """For its authors and admins. A retired recipe is no longer advised, run or blended."""
        from autogrd.client.recipes import recipe_id

        address = f"algorithms/{recipe_id(self._connection, recipe)}/"
        changes = given({"description": description, "retired": retired})
        return from_json(Recipe, self._connection.patch(address, changes))

    def add_webhook(
        self, url: str, events: str | Sequence[str], name: str | None = None
    ) -> Webhook:
        """Be told of events, such as "model.degraded". Keep the first reply's secret."""
        body = given({"url": url, "events": options.listed(events), "name": name})
        return from_json(Webhook, self._connection.post("webhooks/", body))

    def webhooks(self) -> list[Webhook]:
        return self._connection.records(Webhook, "webhooks/", None)

    def delete_webhook(self, webhook: Webhook | int) -> None:
        self._connection.delete(f"webhooks/{id_of(webhook)}/")

    # Jobs

    def jobs(
        self, dataset: DatasetReference | None = None, limit: int | None = None, **filters: Any
    ) -> list[Job]:
        """Newest first. Filters: kind, state."""
        query = filters | self._datasets.query(dataset)
        return self._connection.records(Job, "jobs/", limit, **query)

    def wait(self, job: Job | int) -> Job:
        """Wait until a job is done. Raises `JobFailed` or `WaitTimeout`."""
        return wait_for(self._connection, id_of(job))

    def cancel(self, job: Job | int) -> Job:
        return from_json(Job, self._connection.post(f"jobs/{id_of(job)}/cancel/"))
