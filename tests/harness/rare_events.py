"""A raw export of card payments, of which about one in twenty is a fraud."""

import numpy as np
import pandas as pd


def payments(rows, seed):
    """Fraud depends on `risk` most, on `channel` less, and on `amount` not at all."""
    random = np.random.default_rng(seed)
    risk, channel = random.normal(size=rows), random.choice(["shop", "web", "phone"], rows)
    odds = 2.5 * risk + (channel == "web") - 5.5
    return pd.DataFrame(
        {
            "payment_id": [f"P{seed}-{n:05}" for n in range(rows)],
            "amount": [f"${each:,.2f}" for each in random.lognormal(6, 1, rows)],
            "channel": channel,
            "risk": risk.round(3),
            "fraud": np.where(odds + random.logistic(size=rows) > 0, "yes", "no"),
        }
    )
