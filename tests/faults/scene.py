"""A running knowledge base whose workers can be caught in the middle of a job."""

import os
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.harness.contributions import advice_for, seed_knowledge, submit, upload
from tests.harness.processes import wait_until
from tests.harness.server import ROOT

METRIC = "log_loss"  # no other metric borrows from it, so a retraining makes just one model


@dataclass(frozen=True)
class Caught:
    job: int
    process: psutil.Process
    file: Path

    def release(self):
        self.file.unlink(missing_ok=True)


class Scene:
    def __init__(self, make_server, mode, traps):
        self.traps = traps
        self.server = make_server(
            mode,
            TRAPS=str(traps),
            PYTHONPATH=os.pathsep.join([str(Path(__file__).parent / "traps"), str(ROOT)]),
            AUTOGRD_THREADS="2",  # two jobs at a time, on any machine
            AUTOGRD_RETRAIN_DELAY_SECONDS="0.5",
        )
        self.api = self.server.api()
        self.datasets = seed_knowledge(self.server, metric=METRIC)
        self.revision_before_results = 0

    def submit(self, dataset):
        ((self.revision_before_results,),) = self.server.sql(
            "SELECT number FROM datasets_revision WHERE task = 'classification'"
        )
        submit(self.api, dataset, METRIC)

    def advice(self, dataset):
        return advice_for(self.api, dataset, METRIC)

    def catch(self, kind, start_job):
        (self.traps / f"hold-{kind}").touch()
        start_job()
        (file,) = wait_until(lambda: list(self.traps.glob(f"caught-{kind}-*")), f"a {kind} job")
        ((job,),) = self.server.sql(
            f"SELECT id FROM jobs_job WHERE state = 'running' AND kind = '{kind}'"
        )
        return Caught(job, psutil.Process(int(file.name.rpartition("-")[2])), file)

    def catch_profile(self):
        """Returns the dataset's id too."""
        caught = self.catch("profile", lambda: upload(self.api))
        return caught, self.job(caught.job, "dataset_id")[0]

    def catch_training(self):
        return self.catch("train", lambda: self.submit(self.datasets[0]))

    def job(self, job, columns="state, attempts"):
        return self.server.sql(f"SELECT {columns} FROM jobs_job WHERE id = {job}")[0]

    def served(self, columns="m.version"):
        (row,) = self.server.sql(
            f"SELECT {columns} FROM advice_trainedmodel m JOIN evaluations_metric e "
            f"ON e.id = m.metric_id WHERE m.served AND e.name = '{METRIC}'"
        )
        return row[0]

    def assert_caught_up(self):
        """No dataset is left pending, and the served model has seen the latest results."""
        self.server.wait_until_idle()
        assert not self.server.sql("SELECT id FROM datasets_dataset WHERE status = 'pending'")
        assert self.served("m.revision") > self.revision_before_results

    def reset(self):
        for trap in self.traps.iterdir():
            trap.unlink()
        self.server.wait_until_ready()
        self.server.wait_until_idle()
