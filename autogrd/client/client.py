"""A team's knowledge base, from Python. The imports inside methods load pandas."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self, SupportsFloat, Unpack
from urllib.parse import urlencode

from autogrd import options
from autogrd.client.champion import Champion
from autogrd.client.connection import PAGE_SIZE, RETRIES, TIMEOUT_SECONDS, Connection, given
from autogrd.client.credentials import find_credentials
from autogrd.client.datasets import DatasetReference, DatasetResolver
from autogrd.client.groups import (
    GroupStatus,
    PromotionReceipt,
    StoredModel,
    day_of,
    download_predictions,
    status_after,
    track_record_frame,
)
from autogrd.client.jobs import wait_for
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
)
from autogrd.client.scores import protocol_name, run_from
from autogrd.client.sender import ResultSender
from autogrd.errors import InputError, NotFound
from ranking.fitting.report import DEFAULT_BUDGET
from ranking.vocabulary.algorithms import name_key
from ranking.vocabulary.metrics import find_metric, with_common

if TYPE_CHECKING:
    import pandas as pd

    from autogrd.advice import Advice
    from autogrd.fitting.model import Model
    from ranking.runner.folds import Splitter

OneResult = Receipt | Evaluation | int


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
        wait_timeout: float = 3600,
        progress: bool = True,
    ) -> None:
        self._connection = Connection(find_credentials(url, token), timeout, retries)
        self._datasets = DatasetResolver(self._connection, progress)
        self._sender = ResultSender(self._connection, self._datasets, progress)
        self._wait_timeout, self._progress = wait_timeout, progress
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
        add = self._datasets.upload if upload else self._datasets.add_profile
        details = {"name": name, "group": group, "visibility": visibility, "notes": notes}
        details["as_of"] = day_of(as_of)
        fields = options.reading_from(target, task, reading)
        added = add(frame_or_path, fields, details | {"tags": options.listed(tags) or None})
        if wait:
            added = self._datasets.when_ready(added, self._wait_timeout, or_unlabelled=True)
        return from_json(Dataset, added)

    def dataset(self, dataset: DatasetReference) -> Dataset:
        return from_json(Dataset, self._datasets.fetch(dataset))

    def datasets(self, limit: int | None = None, **filters: Any) -> list[Dataset]:
        """Newest first. Filter by name, search, task, status, group, tag, visibility or owner."""
        return self._list(Dataset, "datasets/", limit, filters)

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
        changes = {"name": name, "group": group, "visibility": visibility, "notes": notes}
        body = given(changes | {"tags": options.listed(tags), "as_of": day_of(as_of)})
        if visibility == "private":
            self._datasets.warn_of_model_in_use(dataset)
        return from_json(Dataset, self._connection.patch(self._address(dataset), body))

    def delete_dataset(self, dataset: DatasetReference) -> None:
        """Remove it for good, with its file, its results and the models that learned from it."""
        self._datasets.warn_of_model_in_use(dataset)
        self._connection.delete(self._address(dataset))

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
            if metric and (known := find_metric(metric, with_common(self._sender.metrics()))):
                reading["metric_task"] = known.task
            table = self._datasets.read(dataset, reading)
            return about_table(self._connection, table, metric, question, verify)
        if reading:
            raise InputError(f"{min(reading)} needs a target: a stored dataset is read as it was.")
        stored, warnings = self._ready(dataset), []
        asked = (self._connection, stored["id"], metric, self._datasets.layout(stored))
        if verify:
            everything = about_dataset(*asked, replace(question, top=None))
            warnings = self._run(stored, [each.name for each in everything.runnable(verify)])
        return about_dataset(*asked, question, warnings)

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

        stored = self._ready(dataset)
        warnings = self._run(stored, options.listed(algorithms))
        layout, question = self._datasets.layout(stored), options.question_from({})
        return about_dataset(self._connection, stored["id"], metric, layout, question, warnings)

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
        exposure: str | None = None,
        monotone: Mapping[str, int] | None = None,
        quantile: float | None = None,
        include: str | Sequence[str] | None = None,
        threads: int | None = None,
    ) -> "Model":
        """Build the best model from what the team knows, and store its members' scores.

        It is done here, on `threads` cores, for a table added with `upload=False`, and otherwise
        by the server's workers. For a `group`, they build one model from its snapshots, for the
        newest one's target unless you name another.
        """
        from autogrd.client.fitting import fit_kept_table

        asked = {"metric": metric, "budget": budget, "seed": seed, "weight_column": weight_column}
        further = {"exposure": exposure, "monotone": monotone, "quantile": quantile}
        asked |= given(further | {"include": options.listed(include)})
        if group is not None and dataset is None:
            self._status(group, "profile")
            job = self._connection.post(_of_group("fit", group), asked | {"target": target})
            self.wait(job["id"])
            return self.model(job["fit"])
        if dataset is None or group is not None or target is not None:
            raise InputError("Name either a dataset, or a group and perhaps its target.")
        stored = self._ready(dataset)
        if not stored["has_file"]:
            kept = self._datasets.table(stored)
            return fit_kept_table(
                self._connection, stored["id"], kept, asked, threads, self._progress
            )
        job = self._connection.post(self._address(stored["id"], "fit/"), asked)
        self.wait(job["id"])
        return self.model(job["fit"])

    def refit(self, model: Any, dataset: DatasetReference) -> "Model":
        """Have the workers train a model's members on an uploaded dataset, with no search."""
        body = {"dataset": self._ready(dataset)["id"]}
        job = self._connection.post(f"fits/{_model_id(model)}/refit/", body)
        self.wait(job["id"])
        return self.model(job["fit"])

    def set_threshold(self, model: Any, threshold: SupportsFloat) -> None:
        """Save a threshold, such as `model.tune_threshold` finds, in the server's own model."""
        body = {"threshold": float(threshold)}
        self._connection.post(f"fits/{_model_id(model)}/threshold/", body)

    def model(self, number: Any = None, *, group: str | None = None) -> "Model":
        """A model that the server has built, by its id, or a group's model in use."""
        from autogrd.client.fitting import download_model

        if (number is None) == (group is None):
            raise InputError("Name either a model's id or a group.")
        if group is not None and (number := self._status(group)["model"]) is None:
            raise NotFound(f"{group!r} has no model in use. Promote one first.", 404, "not_found")
        return download_model(self._connection, _model_id(number))

    def models(
        self, dataset: DatasetReference | None = None, limit: int | None = None, **filters: Any
    ) -> list[StoredModel]:
        """Newest first: all, or those that learned from `dataset`. Filters: group, state."""
        filters["learned_from"] = self._of(dataset).get("dataset")
        pages = self._connection.pages("fits/", **filters)
        scored = (sent | {"score": sent["report"].get("score")} for sent in islice(pages, limit))
        return [from_json(StoredModel, sent) for sent in scored]

    # Groups

    def promote(self, model: Any, reason: str = "") -> PromotionReceipt:
        """Make a model, given as such or by its id, the one that its group uses."""
        sent = self._connection.post(f"fits/{_model_id(model)}/promote/", {"reason": reason})
        return from_json(PromotionReceipt, sent)

    def roll_back(self, group: str, reason: str = "") -> PromotionReceipt:
        """Go back to the model that was in use before the present one."""
        status = self._status(group)
        if status["previous_model"] is None:
            raise InputError(f"{group!r} has no earlier model to go back to. See `client.models`.")
        return self.promote(
            status["previous_model"], reason or f"Went back from model {status['model']}."
        )

    def group(self, name: str, *, wait: bool = True) -> GroupStatus:
        """Its model in use and its challenger, once the workers have seen to every snapshot."""
        return GroupStatus.from_json(self._status(name, *["profile", "watch", "fit"] * wait))

    def update_group(self, name: str, *, challengers: str) -> GroupStatus:
        """For a new snapshot, "build" a challenger, also "promote" a clear winner, or "off"."""
        sent = self._connection.patch(_of_group("status", name), {"challengers": challengers})
        return GroupStatus.from_json(sent)

    def track_record(self, group: str, *, wait: bool = True) -> "pd.DataFrame":
        """How the model in use did on each later snapshot's new rows, oldest first.

        `holds` is False where it was clearly worse than promised, and `drifted` lists columns.
        """
        self._status(group, *["profile", "watch"] * wait)
        return track_record_frame(self._connection.pages("groups/track-record/", group=group))

    def predictions(self, dataset: DatasetReference) -> "pd.DataFrame":
        """What the group's model in use predicted for a snapshot without labels."""
        stored = self.dataset(dataset)
        self._status(stored.group or stored.name, "profile", "watch")
        return download_predictions(self._connection, stored.id)

    def _status(self, group: str, *awaited: str) -> dict[str, Any]:
        return status_after(self._connection, group, awaited, self._wait_timeout, self._progress)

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
        if algorithm is None and not isinstance(dataset, Dataset | Integral | str):
            dataset, algorithm = None, dataset
        if value is None and not isinstance(metric, str):
            metric, value = None, metric
        if hasattr(algorithm, "steps") and params is None:
            from autogrd.client.recipes import recipe_like  # scikit-learn is loaded already

            if recipe := recipe_like(self._connection, algorithm):
                algorithm, params = recipe["name"], {"version": recipe["version"]}
        shared = {"dataset": dataset, "family": family, "params": params, "protocol": protocol}
        shared |= {"status": status, "fit_seconds": fit_seconds, "folds": folds, "url": url}
        shared |= {"tags": tags, "note": note, "supersedes": supersedes}
        if predictions is None:
            return self._sender.submit(algorithm, metric, value, shared, key)
        from autogrd.client.predictions import submit_predictions

        stored = self._ready(dataset)
        shared |= {"dataset": stored["id"], "metric": metric or "", "value": value}
        run = run_from(algorithm, shared, key, stored["has_file"])
        return submit_predictions(self._connection, self._datasets, stored, run, predictions)

    def correct(
        self, result: OneResult, value: float | Sequence[float], *, note: str | None = None
    ) -> Evaluation:
        """Replace a score of your own by another, or by its folds. The record keeps both."""
        score = value.tolist() if hasattr(value, "tolist") else value
        change = {"folds" if isinstance(score, list | tuple) else "value": score, "note": note}
        sent = self._connection.post(f"evaluations/{_only(result)}/correct/", given(change))
        return from_json(Evaluation, sent)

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
        return from_json(Evaluation, self._connection.patch(f"evaluations/{_only(result)}/", story))

    def retract(self, results: OneResult | Iterable[Evaluation | int], reason: str) -> int:
        """Withdraw results of your own, and return how many were still standing."""
        body = {"ids": _ids(results), "reason": reason}
        return (
            self._connection.post("evaluations/retract/", body)["retracted"] if body["ids"] else 0
        )

    def restore(self, results: OneResult | Iterable[Evaluation | int]) -> int:
        """Undo a retraction, and return how many count again."""
        body = {"ids": _ids(results)}
        return self._connection.post("evaluations/restore/", body)["restored"] if body["ids"] else 0

    def evaluations(
        self, dataset: DatasetReference | None = None, limit: int | None = None, **filters: Any
    ) -> list[Evaluation]:
        """Newest first.

        Filters: algorithm, family, metric, protocol, author, tag, since, until, retracted, and
        param, as in `param={"max_depth": 6}`.
        """
        if isinstance(wanted := filters.get("param"), Mapping):
            filters["param"] = [f"{name}={value}" for name, value in wanted.items()]
        if filters.get("protocol"):
            filters["protocol"] = protocol_name(filters["protocol"])
        return self._list(Evaluation, "evaluations/", limit, filters | self._of(dataset))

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
        return self._list(ImportSummary, "imports/", limit, {})

    def retract_import(self, imported: ImportSummary | ImportReceipt | int, reason: str) -> int:
        """Withdraw all of an import's results, and return how many were still standing."""
        path = f"imports/{_import_id(imported)}/retract/"
        return self._connection.post(path, {"reason": reason})["retracted"]

    def restore_import(self, imported: ImportSummary | ImportReceipt | int) -> int:
        return self._connection.post(f"imports/{_import_id(imported)}/restore/")["restored"]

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
        if (dataset is None) == (group is None):
            raise InputError("Name either a dataset or a group.")
        path = "groups/best/" if dataset is None else self._address(dataset, "best/")
        protocol = protocol and protocol_name(protocol)
        sent = self._connection.get(path, group=group, metric=metric, protocol=protocol)
        layout = partial(self._datasets.layout, self._datasets.fetch(sent["dataset"]))
        return from_json(Champion, sent | {"_layout": layout})

    def trials(
        self, dataset: DatasetReference, algorithm: str, n: int = 5, metric: str | None = None
    ) -> list[dict[str, Any]]:
        """Up to `n` varied settings to try first, best first. `warm_start` gives them to Optuna.

        They come from this dataset, then its relatives, then similar tables, then the catalogue.
        Values that no range holds, such as None, 0 and "auto", are left out.
        """
        from ranking.advice.trials import safe_to_enqueue

        found = self._trials(dataset, algorithm, n, metric)["trials"]
        safe = [safe_to_enqueue(trial["params"]) for trial in found]
        return [
            params for place, params in enumerate(safe) if params and params not in safe[:place]
        ]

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

        found = self._trials(dataset, algorithm, n, metric)
        enqueue(study, (trial["params"] for trial in found["trials"]), found["algorithm"])

    def _trials(self, dataset: DatasetReference, algorithm: str, n: int, metric: str | None) -> Any:
        options.check_count("n", n, least=1)
        path = self._address(self._ready(dataset)["id"], "trials/")
        return self._connection.get(path, algorithm=algorithm, n=n, metric=metric)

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
        path, protocol = self._address(dataset, "compare/"), protocol and protocol_name(protocol)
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
        from autogrd.client.recipes import shareable_json  # it loads scikit-learn

        recipe = shareable_json(estimator, {} if reveal else self._datasets.secrets())
        body: dict[str, Any] = {"name": name, "recipe": recipe}
        body |= {"family": family, "description": description, "new_version": new_version or None}
        return from_json(
            Recipe, self._connection.post("algorithms/", given(body) | self._of(dataset))
        )

    def recipes(self, *, retired: bool = False) -> list[Recipe]:
        """The newest version of each that is in use, or of each that is `retired`."""
        rows = self._connection.pages("algorithms/", runnable=not retired)
        return [from_json(Recipe, row) for row in rows if row["recipe"]]

    def update_recipe(
        self,
        recipe: Recipe | str | int,
        *,
        description: str | None = None,
        retired: bool | None = None,
    ) -> Recipe:
        """For its authors and admins. A retired recipe is no longer advised, run or blended."""
        if isinstance(recipe, str):
            recipe = _recipe_named(recipe, self.recipes() + self.recipes(retired=True))
        changes = given({"description": description, "retired": retired})
        return from_json(Recipe, self._connection.patch(f"algorithms/{_id_of(recipe)}/", changes))

    def add_webhook(
        self, url: str, events: str | Sequence[str], name: str | None = None
    ) -> Webhook:
        """Be told of events, such as "model.degraded". Keep the first reply's secret."""
        body = given({"url": url, "events": options.listed(events), "name": name})
        return from_json(Webhook, self._connection.post("webhooks/", body))

    def webhooks(self) -> list[Webhook]:
        return self._list(Webhook, "webhooks/", None, {})

    def delete_webhook(self, webhook: Webhook | int) -> None:
        self._connection.delete(f"webhooks/{_id_of(webhook)}/")

    # Jobs

    def jobs(
        self, dataset: DatasetReference | None = None, limit: int | None = None, **filters: Any
    ) -> list[Job]:
        """Newest first. Filters: kind, state."""
        return self._list(Job, "jobs/", limit, filters | self._of(dataset))

    def wait(self, job: Job | int) -> Job:
        """Wait until a job is done. Raises `JobFailed` or `WaitTimeout`."""
        return wait_for(self._connection, _id_of(job), self._wait_timeout, self._progress)

    def cancel(self, job: Job | int) -> Job:
        return from_json(Job, self._connection.post(f"jobs/{_id_of(job)}/cancel/"))

    def _run(self, stored: dict[str, Any], names: Sequence[str] | None) -> list[str]:
        """Run these algorithms, or all, wherever the table is. Returns what to warn of."""
        if names is not None and not names:
            raise InputError("There is nothing to verify yet. Name `algorithms`, or set top=None.")
        if not stored["has_file"]:
            from autogrd.client.verification import verify_here

            return verify_here(self._connection, stored["id"], self._datasets.table(stored), names)
        asked = {"all": True} if names is None else {"algorithms": list(names)}
        self.wait(self._connection.post(self._address(stored["id"], "verify/"), asked)["id"])
        return []

    def _ready(self, dataset: DatasetReference) -> dict[str, Any]:
        return self._datasets.when_ready(self._datasets.fetch(dataset), self._wait_timeout)

    def _address(self, dataset: DatasetReference, part: str = "") -> str:
        return f"datasets/{self._datasets.id_of(dataset)}/{part}"

    def _of(self, dataset: DatasetReference | None) -> dict[str, int]:
        return {} if dataset is None else {"dataset": self._datasets.id_of(dataset)}

    def _list(
        self, kind: type, path: str, limit: int | None, filters: Mapping[str, Any]
    ) -> list[Any]:
        pages = self._connection.pages(
            path, page_size=min(limit or PAGE_SIZE, PAGE_SIZE), **filters
        )
        return [from_json(kind, sent) for sent in islice(pages, limit)]


def _recipe_named(name: str, recipes: Sequence[Recipe]) -> Recipe:
    found = [each for each in recipes if name_key(name) in (name_key(each.name), str(each.id))]
    if not found:
        raise NotFound(f"There is no recipe {name!r}. Check the name.", 404, "not_found")
    if len(found) > 1:
        ids = ", ".join(str(each.id) for each in found)
        raise InputError(f"Several recipes are called {name!r}. Give one of their ids: {ids}.")
    return found[0]


def _id_of(record: Any) -> int:
    return int(getattr(record, "id", record))


def _model_id(model: Any) -> int:
    if not isinstance(number := getattr(model, "id", model), Integral):
        raise InputError(
            "That is no model of the server's. Give one that `client.fit` built from uploaded "
            "tables, or its id."
        )
    return int(number)


def _of_group(route: str, group: str) -> str:
    return f"groups/{route}/?{urlencode({'group': group})}"


def _ids(results: Any) -> list[int]:
    chosen = results.ids if isinstance(results, Receipt) else results
    return list(map(_id_of, chosen if isinstance(chosen, Iterable) else [chosen]))


def _only(result: OneResult) -> int:
    if len(ids := _ids(result)) != 1:
        raise InputError(f"That is {len(ids):,} results. Give one of them, by its id.")
    return ids[0]


def _import_id(imported: ImportSummary | ImportReceipt | int) -> int:
    if isinstance(imported, ImportReceipt) and imported.id is None:
        raise InputError("That call stored nothing, so it made no import. See `client.imports()`.")
    return _id_of(imported)
