"""Synthetic tables, small enough that the models of them can be kept in the repository."""

import numpy as np
import pandas as pd


def table(rows=120, seed=0):
    random = np.random.default_rng(seed)
    size = random.normal(size=rows).round(3)
    return pd.DataFrame(
        {
            "size": size,
            "price": [f"${price:,.2f}" for price in random.uniform(10, 3000, rows)],
            "plan": random.choice(["basic", "plus", "max"], rows),
            "joined": (pd.Timestamp("2021-01-01") + pd.to_timedelta(range(rows), "D")).astype(str),
            "amount": (3 * size + random.normal(size=rows)).round(3),
            "label": np.where(size + random.normal(size=rows) > 0, "yes", "no"),
        }
    )


def messy_table(rows=120, seed=0):
    """With an identifier, free text, many levels, flags, gaps, and four possible targets."""
    random, frame = np.random.default_rng(seed), table(rows, seed)
    words = ["the", "parcel", "came", "late", "early", "again", "support", "called", "invoice"]
    moods = np.where(frame["size"] + random.normal(size=rows) > 0, "delighted", "annoyed")
    frame = frame.assign(
        customer_id=[f"C{seed}{row:05}" for row in range(rows)],
        remark=[" ".join([mood, *random.choice(words, 7)]) for mood in moods],
        town=[f"town {number}" for number in random.integers(0, 22 + seed, rows)],
        active=random.random(rows) > 0.4,
        amount=(frame.amount + 20).round(3),
        rare=(frame["size"] + random.normal(size=rows) > 1.1).astype(int),
        grade=pd.qcut(frame.amount, 3, labels=["low", "middle", "high"]).astype(str),
    )
    frame.loc[::13, "price"] = frame.loc[5::17, "plan"] = frame.loc[7::19, "remark"] = None
    return frame
