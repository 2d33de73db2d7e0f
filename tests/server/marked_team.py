"""A team at work, in which every name, tag, column, label and setting is a unique marker.

`Markers` knows which datasets hold each marker, and so which ones the teammate must not find.

To cover a new feature, add a method named `act_…` to `MarkedTeam`. Take each text that it sends
from `self.markers.new(KIND, dataset)`. If it copies from other datasets by design, as a fit copies
shared recipes, call `self.markers.lend(dataset)` first. New routes are crawled by themselves.
"""

import itertools
import re
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.models import FittedModel
from ranking.catalogue.custom.capture import capture
from ranking.catalogue.custom.codec import recipe_to_json
from tests.harness.inline import run_jobs
from tests.server.cast import expect

MARKER = re.compile(r"zq[a-z]+\d{3}|7310\d{3}")
LENT = ("zqalgorithm", "zqrecipe", "7310")  # what a run may take from a shared dataset


class Markers:
    def __init__(self):
        self._numbers = itertools.count(100)
        self._holders = {}  # the ids of the datasets that hold each marker
        self._needs_all = set()
        self._outdated = {}  # by dataset: replaced ones, which its history may still show

    def new(self, kind, *datasets):
        marker = f"zq{kind}{next(self._numbers)}"
        self._holders[marker] = set(datasets)
        return marker

    def new_of_all(self, kind, datasets):
        """One that is secret as soon as any of these datasets is."""
        self._needs_all.add(marker := self.new(kind, *datasets))
        return marker

    def new_number(self, dataset):
        marker = f"7310{next(self._numbers)}"
        self._holders[marker] = {dataset}
        return int(marker)

    def give(self, dataset, text):
        for marker in MARKER.findall(text):
            self._holders[marker].add(dataset)

    def lend(self, dataset):
        self.give(dataset, " ".join(each for each in self.public() if each.startswith(LENT)))

    def outdate(self, dataset, text):
        self._outdated.setdefault(dataset, []).extend(MARKER.findall(text))

    def forget_outdated(self, dataset):
        """For others, a dataset's history starts when it was last shared."""
        for marker in self._outdated.pop(dataset, ()):
            self._holders[marker].discard(dataset)

    def public(self):
        shared = set(Dataset.objects.shared().values_list("pk", flat=True))
        return {
            marker
            for marker, holders in self._holders.items()
            if (holders <= shared if marker in self._needs_all else holders & shared)
        }

    def current(self):
        return self.public().difference(*self._outdated.values())

    def secret(self):
        return self._holders.keys() - self.public()


class MarkedTeam:
    """Each `act_…` method is one action on one of the owner's datasets, if it is possible there."""

    def __init__(self, owner, teammate, admin, chance):
        self.owner, self.teammate, self.admin, self.chance = owner, teammate, admin, chance
        self.markers, self.log, self.datasets = Markers(), [], []
        self.relative = teammate.add_profile(50, name="relative")

    @classmethod
    def actions(cls):
        return [name.removeprefix("act_") for name in dir(cls) if name.startswith("act_")]

    def do(self, action, dataset):
        self.log.append((action, dataset))
        getattr(self, f"act_{action}")(dataset)

    def add_table(self, visibility, **more):
        """A snapshot: it has the others' target and most of their columns."""
        new, rows = self.markers.new, 60
        random = np.random.default_rng(len(self.datasets))
        frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", new("column")])
        frame["kind"] = random.choice([new("level"), new("level")], rows)
        frame["label"] = np.where(frame.a + random.normal(size=rows) > 0, *self.labels(more))
        details = {"name": new("name"), "source": new("source"), "notes": new("notes")}
        details |= {"tags": [new("tag")], "file_name": f"{new('file')}.csv"}
        content = frame.to_csv(index=False)
        dataset = self.owner.add_table(
            content=content.encode(), visibility=visibility, **details | more
        )
        self.markers.give(dataset, f"{content} {details}")
        self.datasets.append(dataset)
        run_jobs("profile")
        return dataset

    def labels(self, details):
        """New ones, or those of the group's newest table, so that its model can score them."""
        if "group" not in details:
            return self.markers.new("label"), self.markers.new("label")
        members = Dataset.objects.in_group(details["group"]).filter(pk__in=self.datasets)
        return sorted(set(re.findall(r"zqlabel\d+", members[0].file.read().decode())))

    def stored(self, dataset):
        return Dataset.objects.get(pk=dataset)

    def post(self, path, body=None, by=None):
        reply = (by or self.owner).post(path, body)
        assert reply.status_code < 300, reply.content
        return reply.json()

    def change(self, dataset, by=None, **fields):
        expect((by or self.owner).patch(f"datasets/{dataset}/", fields), 200)

    def submit(self, dataset, algorithm, **fields):
        score = 0.9 + len(self.log) / 10_000  # so that it is the new champion
        return self.owner.submit(dataset, {algorithm: score}, **fields)["ids"][0]

    def act_share(self, dataset):
        if not self.stored(dataset).is_shared:
            self.markers.forget_outdated(dataset)
            self.change(dataset, visibility="team")

    def act_go_private(self, dataset):
        self.change(dataset, visibility="private")

    def act_describe(self, dataset):
        before, new = self.stored(dataset), self.markers.new
        self.markers.outdate(dataset, f"{before.name} {before.source} {before.tag_names}")
        fields = {kind: new(kind, dataset) for kind in ("name", "source")}
        self.change(dataset, tags=[new("tag", dataset)], **fields)

    def act_join_a_group(self, dataset):
        other = self.chance.choice([each for each in self.datasets if each != dataset])
        self.change(dataset, group=self.stored(other).group_name)

    def act_teammate_joins_its_group(self, dataset):
        if (stored := self.stored(dataset)).is_shared:
            self.change(self.relative, self.teammate, group=stored.group_name)

    def act_teammate_asks_for_advice(self, dataset):
        for each in Dataset.objects.shared().filter(pk__in=[self.relative, *self.datasets]):
            self.teammate.read(f"datasets/{each.pk}/recommendation/", metric="accuracy")

    def act_ask_for_advice(self, dataset):
        self.owner.read(f"datasets/{dataset}/recommendation/", metric="accuracy")

    def act_name_an_algorithm(self, dataset):
        new = self.markers.new
        about = {kind: new(kind, dataset) for kind in ("note", "key")}
        about |= {"tags": [new("tag", dataset)], "params": {new("parameter", dataset): 1}}
        self.owner.submit(dataset, {"svm": 0.6, "knn": 0.5})
        self.submit(dataset, new("algorithm", dataset), family="boosting", **about)

    def act_tune_a_library(self, dataset):
        params = {"n_estimators": 5, "subsample_for_bin": self.markers.new_number(dataset)}
        self.submit(dataset, "lightgbm", params=params)

    def act_correct_and_retract(self, dataset):
        new = self.markers.new
        protocol = new("protocol", dataset)
        first = self.submit(dataset, new("algorithm", dataset), family="svm", protocol=protocol)
        corrected = self.post(f"evaluations/{first}/correct/", {"value": 0.5})["id"]
        self.post(f"evaluations/{corrected}/retract/", {"reason": new("reason", dataset)})

    def act_import(self, dataset):
        name, algorithm = (self.markers.new(kind, dataset) for kind in ("file", "algorithm"))
        text = f"algorithm,family,metric,value\n{algorithm},svm,accuracy,0.7\n".encode()
        reply = self.owner.post_file("evaluations/import/", f"{name}.csv", text, dataset=dataset)
        assert reply.status_code < 300, reply.content

    def act_register_a_recipe(self, dataset):
        """It is kept to the dataset, and is the champion there."""
        estimator = LogisticRegression(max_iter=self.markers.new_number(dataset))
        name, recipe = self.markers.new("recipe", dataset), recipe_to_json(capture(estimator))
        self.post("algorithms/", {"name": name, "recipe": recipe, "dataset": dataset})
        self.submit(dataset, name, params={"version": 1})

    def act_verify(self, dataset):
        self.markers.lend(dataset)
        reply = self.owner.post(f"datasets/{dataset}/verify/", {"top": 1, "metric": "accuracy"})
        assert reply.status_code == 202 or "nothing to verify" in reply.text
        run_jobs("evaluate")

    def act_fit(self, dataset):
        self.markers.lend(dataset)
        self.post(f"datasets/{dataset}/fit/", {"budget": 3, "metric": "accuracy"})
        run_jobs("fit")

    def act_watch_its_group(self, dataset):
        """A model of the group goes into use, and a later snapshot gets a challenger."""
        group = self.stored(dataset).group_name
        query = f"?{urlencode({'group': group})}"
        members = [
            each["id"] for each in self.owner.read("groups/status/", group=group)["snapshots"]
        ]
        if dataset not in members:
            return
        for each in members:
            self.markers.lend(each)
        asked = {"budget": 1e-9, "metric": "accuracy", "target": "label"}
        reply = self.owner.post(f"groups/fit/{query}", asked)
        if "No snapshot" in reply.text:  # only the teammate's profile is shared
            return
        model = expect(reply, 202)["fit"]
        run_jobs("fit")
        learned = FittedModel.objects.get(pk=model)
        sources = [learned.dataset_id, *learned.earlier_sources.values_list("dataset", flat=True)]
        self.post(f"fits/{model}/promote/", {"reason": self.markers.new_of_all("reason", sources)})
        expect(self.owner.patch(f"groups/status/{query}", {"challengers": "promote"}), 200)
        later = self.add_table(learned.dataset.visibility, group=group)
        self.markers.lend(later)
        assert {job.state for job in run_jobs("watch", "fit")} == {"done"}
        assert self.stored(later).checks.exists()

    def act_retrain_and_pin(self, dataset):
        """A pinned model goes on knowing what was shared when it was trained."""
        run_jobs("train")
        newest = self.admin.list("models/", metric="accuracy")[0]
        self.post(f"models/{newest['id']}/pin/", by=self.admin)
