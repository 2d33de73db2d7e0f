"""A small table with all kinds of column. Each of its words and numbers is easy to search for."""

import numpy as np
import pandas as pd

TARGET = "outcome_code"
LDA, LOGISTIC = "lda-shrinkage", "logistic-ridge"  # two quick entries of the catalogue


def patients(rows=120, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "serum_level": random.normal(5000, 900, rows).round(3),
            "yearly_spend": random.lognormal(11, 0.5, rows).round(3),
            "home_town": random.choice(["Quillhaven", "Zarnwick", "Oxmoor Vale"], rows),
            "ward_number": pd.Categorical(random.choice([7100771, 7100772, 7100773], rows)),
            "admitted_on": pd.Timestamp("2011-01-01")
            + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        }
    )
    risk = (frame.serum_level - 5000) / 900 + (frame.home_town == "Zarnwick")
    frame["outcome_code"] = np.where(risk + random.normal(0, 0.7, rows) > 0.3, "relapsed", "cured")
    frame.loc[::17, "serum_level"] = np.nan
    return frame
