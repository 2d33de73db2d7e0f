import pickle

import numpy as np
import pandas as pd
import pytest

from ranking.catalogue.parts.features import inner_folds, level_means, plain_columns
from ranking.catalogue.parts.rich import RichColumns


def levels(values):
    return pd.DataFrame({"shop": pd.Categorical([f"shop {value}" for value in values])})


def strongest_correlation(encoded, y):
    return encoded.corrwith(pd.Series(y, encoded.index)).abs().max()


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_many_levels_carry_their_mean_target_to_new_rows(random):
    effects, (seen, new) = random.normal(size=200), random.integers(200, size=(2, 3000))
    columns = RichColumns().fit(levels(seen), effects[seen] + random.normal(size=3000))

    assert strongest_correlation(columns.transform(levels(new)), effects[new]) > 0.9


@pytest.mark.filterwarnings("ignore")
def test_a_common_level_has_the_same_count_when_learned_and_when_predicted(random):
    frame = pd.DataFrame({"shop": pd.Categorical(np.repeat(range(30), range(20, 50)).astype(str))})
    columns = RichColumns()

    learned = columns.fit_transform(frame, random.normal(size=len(frame))).iloc[:, -1]

    assert learned.nunique() == 30
    assert learned.equals(columns.transform(frame).iloc[:, -1])


def test_no_training_row_sees_its_own_target(random):
    frame, y = levels(random.integers(1000, size=2000)), random.normal(size=2000)
    frame["note"] = pd.array([f"case {row // 2} of many" for row in range(2000)], "string")

    assert strongest_correlation(RichColumns().fit_transform(frame, y), y) < 0.08


@pytest.mark.filterwarnings("ignore")
def test_no_training_row_sees_its_own_groups_target(random):
    shops = np.repeat(np.arange(300), 5)
    frame, y = levels(shops), random.normal(size=300)[shops]
    grouped = frame.set_axis(pd.Index(shops, name="group"))

    assert strongest_correlation(RichColumns().fit_transform(frame, y), y) > 0.9
    assert strongest_correlation(RichColumns().fit_transform(grouped, y), y) < 0.2


def test_no_training_row_sees_a_later_target(random):
    frame = levels(random.integers(30, size=600)).set_axis(pd.Index(np.arange(600.0), name="time"))
    y = random.normal(size=600)
    swapped = np.concatenate([y[:300], y[300:][::-1]])

    one, other = (RichColumns().fit_transform(frame, target) for target in (y, swapped))

    np.testing.assert_allclose(one.iloc[:300], other.iloc[:300], atol=1e-6)
    assert not np.allclose(one.iloc[500:], other.iloc[500:], atol=1e-6)


def test_text_gives_the_target_that_its_words_predict(random):
    def reviews(y):
        filler = random.choice([f"word{n}" for n in range(300)], (len(y), 8))
        words = [
            [*rest, "great" if good else "awful"] for good, rest in zip(y, filler, strict=True)
        ]
        return pd.DataFrame({"review": pd.array(list(map(" ".join, words)), "string")})

    seen, new = random.integers(2, size=(2, 300))

    assert (
        strongest_correlation(RichColumns().fit(reviews(seen), seen).transform(reviews(new)), new)
        > 0.9
    )


def test_unseen_levels_gaps_and_empty_text_are_plain_numbers():
    frame = levels(np.arange(60) % 30).assign(note=pd.array([None] * 60, "string"))
    new = pd.DataFrame(
        {"shop": pd.Categorical(["new", None]), "note": pd.array(["?", ""], "string")}
    )

    assert np.isfinite(RichColumns().fit(frame, np.arange(60.0)).transform(new)).all(axis=None)


def test_fitted_columns_survive_a_pickle():
    frame = levels(np.arange(60) % 30)
    frame["note"] = pd.array([f"word{n % 7} and word{n % 5}" for n in range(60)], "string")
    columns = RichColumns().fit(frame, np.arange(60.0))

    loaded = pickle.loads(pickle.dumps(columns))

    pd.testing.assert_frame_equal(loaded.transform(frame), columns.transform(frame))


def test_two_dates_give_the_days_between_them():
    days = np.array([["2024-02-27", "2024-03-01"], ["9999-12-01", "9999-12-31"]], "datetime64[us]")

    encoded = RichColumns().fit_transform(pd.DataFrame(days), np.array([0.0, 1.0]))

    assert encoded.iloc[:, -1].tolist() == [-3, -30]


def test_a_level_with_few_rows_is_shrunk_further():
    codes = np.repeat([0, 1, 2], [200, 2, 202])
    outputs = np.where(codes < 2, 1.0, -1.0) + np.resize([3.0, -3.0], len(codes))

    common, rare, _, unseen = level_means(codes, outputs[:, None], 4)[:, 0]

    assert 1 > common > 0.9 > 0.3 > rare > unseen == 0


@pytest.mark.parametrize("name", ["time", "group"])
def test_one_moment_or_one_group_still_gives_folds(name):
    folds = inner_folds(pd.Index(np.zeros(10), name=name), np.arange(10), 5)

    assert sorted(np.concatenate([held for _, held in folds])) == list(range(10))


def test_a_column_named_like_a_dates_part_is_kept():
    frame = pd.DataFrame({"paid month": [7.0], "paid": np.array(["2024-03-01"], "datetime64[us]")})

    assert plain_columns(frame).iloc[0].tolist() == [7, 19783, 3, 4, 0]


@pytest.mark.parametrize(
    "words", ["很好 很差 今天 包裹 收到 商店", "great awful parcel seller colour today"]
)
def test_text_without_spaces_is_learned_from(random, words):
    good, bad, *filler = words.split()
    y = random.integers(2, size=400)
    texts = ["".join(random.permutation([*random.choice(filler, 7), [bad, good][n]])) for n in y]
    frame = pd.DataFrame({"review": pd.array(texts, "string")})

    columns = RichColumns().fit(frame[:200], y[:200])

    assert strongest_correlation(columns.transform(frame[200:]), y[200:]) > 0.9
