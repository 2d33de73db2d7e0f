"""Share, use and go private in any order: a teammate then finds nothing of what is private.

`MARKER_WALKS=20 pytest tests/server/test_markers.py` tries more orders.
"""

import os
import random

import pytest

from tests.server.everything import fetch_everything
from tests.server.marked_team import MARKER, MarkedTeam

pytestmark = pytest.mark.slow
WALKS = int(os.environ.get("MARKER_WALKS", "1"))


@pytest.fixture
def make_team(owner, teammate, admin, taught):
    def make(seed=0):
        return MarkedTeam(owner, teammate, admin, random.Random(seed))

    return make


def check(team):
    """Return the markers that the teammate finds, all of which must be public."""
    secret, found, leaks = team.markers.secret(), set(), {}
    for address, text in fetch_everything(team.teammate.user):
        here = set(MARKER.findall(text.lower()))
        found |= here
        if here & secret:
            leaks[address] = sorted(here & secret)
    assert leaks == {}, f"after {team.log}"
    return found


def test_nothing_of_a_much_used_dataset_is_left_when_it_goes_private(make_team):
    team = make_team()
    used, other = team.add_table("team"), team.add_table("team")
    team.do("join_a_group", other)
    last = ["retrain_and_pin", "teammate_asks_for_advice"]
    for action in sorted(set(team.actions()) - {"go_private", "join_a_group", *last}) + last:
        team.do(action, used)
    # The crawl can find each of them.
    assert team.markers.current() - check(team) == set()
    team.do("go_private", used)
    check(team)


def test_a_private_relative_leaves_nothing_on_a_dataset_that_is_then_shared(make_team):
    team = make_team()
    kept, shared = team.add_table("private"), team.add_table("private")
    team.do("join_a_group", shared)
    for source in ("tune_a_library", "register_a_recipe"):
        team.do(source, kept)
        for action in ("ask_for_advice", "verify", "fit"):
            team.do(action, shared)
    team.do("share", shared)
    check(team)


@pytest.mark.parametrize("seed", range(WALKS))
def test_no_order_of_actions_shows_a_teammate_a_private_marker(make_team, seed):
    team = make_team(seed)
    for visibility in ("team", "private", "team"):
        team.add_table(visibility)
    actions = [*team.actions(), *["share", "go_private", "join_a_group"] * 3]
    for action in team.chance.sample(actions, len(actions)):
        team.do(action, team.chance.choice(team.datasets))
    check(team)
