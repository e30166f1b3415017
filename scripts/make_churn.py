"""Writes the made-up customers of data/churn: those to train on, a later month's, and those of after a rise in fees."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "data" / "churn"


def customers(random: np.random.Generator, first: int, rows: int) -> pd.DataFrame:
    contract = random.choice(["monthly", "one year", "two years"], rows, p=[0.45, 0.3, 0.25])
    months = np.ceil(random.gamma(2, 12, rows)).astype(int)
    fee = random.normal(45, 12, rows).clip(10).round(2)
    calls = random.poisson(1.2, rows)
    rating = random.integers(1, 6, rows)
    payment = random.choice(["card", "debit", "invoice"], rows, p=[0.5, 0.3, 0.2])
    region = random.choice(["north", "east", "south", "west"], rows)
    risk = 1.3 * (contract == "monthly") - 0.6 * np.log(months) + 0.04 * fee + 0.45 * calls - 0.3 * rating - 3.9
    return pd.DataFrame(
        {
            "customer": [f"{number:05}" for number in range(first, first + rows)],
            "contract": contract,
            "months": months,
            "fee": fee,
            "calls": calls,
            "rating": pd.Series(rating, dtype="Int64").mask(random.random(rows) < 0.15),
            "payment": payment,
            "region": region,
            "left": np.where(risk + 0.5 * (payment == "invoice") + random.logistic(size=rows) > 0, "yes", "no"),
        }
    )


def main() -> None:
    random = np.random.default_rng(1)
    FOLDER.mkdir(exist_ok=True)
    customers(random, 1, 4000).to_csv(FOLDER / "january.csv", index=False)
    customers(random, 4001, 1500).to_csv(FOLDER / "february.csv", index=False)
    later = customers(random, 5501, 1000).drop(columns="left")
    later["fee"] = (1.5 * later["fee"]).round(2)
    later.loc[random.random(len(later)) < 0.01, "payment"] = "wallet"
    later.to_csv(FOLDER / "march.csv", index=False)


if __name__ == "__main__":
    main()
