"""A stand-in for `Plan.next`: one quick booster under four seeds, whatever the advice says."""

from dataclasses import replace

SEEDS = (1, 2, 3, 4)


def next_seed(plan, trials, is_affordable=bool):
    booster, tried = plan.candidates["lightgbm-single"], {trial.name for trial in trials}
    for seed in SEEDS:
        settings = {**booster.recipe.model.keywords, "random_state": seed, "rounds": 20}
        recipe = replace(booster.recipe, model=replace(booster.recipe.model, keywords=settings))
        member = replace(booster, name=f"seed-{seed}", recipe=recipe, params=None)
        if member.name not in tried and is_affordable(member):
            return member
    return None


def seed_of(task):
    return task.recipe.model.keywords.get("random_state")
