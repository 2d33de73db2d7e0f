"""An archive in which release 1.1 has copied private names into records that others see.

Run this file with a checkout of that release first on the path, and name the archive to write.
Every private name and setting holds "falcon" or 7310.
"""

import sys
from importlib import import_module
from unittest.mock import patch

from django.core.management import call_command
from django.test.utils import setup_test_environment
from sklearn.linear_model import LogisticRegression


def main(archive):
    import_module("tests.conftest")  # it sets Django up, on a throwaway folder
    setup_test_environment()
    call_command("migrate", verbosity=0)
    from autogrd_kb.evaluations.models import Metric
    from autogrd_kb.jobs.models import Job
    from ranking.catalogue.custom.capture import capture
    from ranking.catalogue.custom.codec import recipe_to_json
    from tests.harness.inline import run_jobs
    from tests.server.cast import Person, expect

    def change(person, dataset, **fields):
        expect(person.patch(f"datasets/{dataset}/", fields), 200)

    owner, teammate = Person("olga"), Person("tom")
    Metric.objects.exclude(name="accuracy").delete()  # each would have a ranking model
    for seed in range(100, 104):
        owner.submit(owner.add_profile(seed), {"random-forest": 0.9, "svm": 0.8, "knn": 0.7})
    run_jobs("train")
    call_command("migrate", verbosity=0)  # which brings the metrics back

    # A relative joins its group and gets its advice, and then it goes private.
    first, relative = owner.add_profile(1, name="falcon"), teammate.add_profile(2, name="relative")
    change(teammate, relative, group="falcon", tags=["it's", "monthly"], source='the "lake", v2')
    owner.submit(first, {"svm": 0.6, "knn": 0.5})
    wrong = owner.submit(first, {"falcon-net": 0.98}, family="boosting")["ids"][0]
    expect(owner.post(f"evaluations/{wrong}/correct/", {"value": 0.99}), 201)
    teammate.read(f"datasets/{relative}/recommendation/", metric="accuracy")
    change(owner, first, name="falcon-2")
    change(owner, first, visibility="private")
    with patch("autogrd_kb.advice.training.retrain_task", side_effect=KeyError("falcon-net")):
        run_jobs("train")

    # A recipe that is kept to one private dataset is used on another, which is then shared.
    kept, shared = (
        owner.add_table(seed, name=name, group="months", visibility="private")
        for seed, name in ((3, "falcon-march"), (4, "april"))
    )
    run_jobs("profile")
    recipe = recipe_to_json(capture(LogisticRegression(max_iter=7310123)))
    body = {"name": "falcon-recipe", "recipe": recipe, "dataset": kept}
    expect(owner.post("algorithms/", body), 201)
    owner.submit(kept, {"svm": 0.6, "knn": 0.5})
    owner.submit(kept, {"falcon-recipe": 0.99}, params={"version": 1})
    asked = {"metric": "accuracy"}
    expect(owner.post(f"datasets/{shared}/verify/", asked | {"top": 1}), 202)
    expect(owner.post(f"datasets/{shared}/fit/", asked | {"budget": 120}), 202)
    run_jobs("evaluate", "fit")
    change(owner, shared, visibility="team")

    Job.objects.filter(state="queued").delete()
    call_command("export", archive)


if __name__ == "__main__":
    main(sys.argv[1])
