"""Writes the made-up text messages of data/messages: those to train on, and later ones."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "data" / "messages"

OPENINGS = ["Hi!", "Hello,", "Hey,", "Good news:", "Reminder:", "Sorry,", "", "", ""]
PHRASES = {
    "ham": [
        "are we still on for {meal} {when}?",
        "I will be late for {meal}.",
        "can you pick up {thing} on your way home?",
        "thanks for {meal}, it was lovely.",
        "are you free {when}?",
        "call me when you get home.",
        "the meeting has moved to {when}.",
        "we won the match!",
        "I left {thing} at your place.",
        "see you {when}.",
    ],
    "spam": [
        "you have won {prize}!",
        "claim {prize} {when}.",
        "call {number} now.",
        "your account is locked, reply with your code.",
        "free entry to win {prize}.",
        "this offer ends {when}.",
        "text STOP to {number}.",
        "your parcel is waiting, pay the fee {when}.",
    ],
}
WORDS = {
    "meal": ["lunch", "dinner", "coffee", "breakfast"],
    "when": ["today", "tonight", "tomorrow", "on Friday", "this week"],
    "thing": ["milk", "the keys", "my coat", "the tickets", "your parcel"],
    "prize": ["a cash prize", "a free phone", "a holiday", "two tickets", "a gift card"],
}


def message(random: np.random.Generator, kind: str) -> str:
    """Now and then a phrase is of the other kind, so that the words do not tell everything."""
    kinds = [kind if random.random() < 0.9 else random.choice(list(PHRASES)) for _ in range(random.integers(2, 4))]
    phrases = dict.fromkeys(str(random.choice(PHRASES[own])) for own in kinds)
    words = {name: random.choice(choices) for name, choices in WORDS.items()}
    first, *others = (phrase.format(number=random.integers(10_000, 100_000), **words) for phrase in phrases)
    text = " ".join([random.choice(OPENINGS), first, *(own[0].upper() + own[1:] for own in others)]).strip()
    return text[0].upper() + text[1:]


def messages(random: np.random.Generator, rows: int) -> pd.DataFrame:
    kinds = random.choice(["ham", "spam"], rows, p=[0.75, 0.25])
    is_known = random.random(rows) < np.where(kinds == "ham", 0.8, 0.15)
    texts = [message(random, kind) for kind in kinds]
    return pd.DataFrame({"sender": np.where(is_known, "known", "unknown"), "message": texts, "class": kinds})


if __name__ == "__main__":
    generator = np.random.default_rng(1)
    FOLDER.mkdir(exist_ok=True)
    for name, count in {"inbox": 500, "later": 200}.items():
        messages(generator, count).to_csv(FOLDER / f"{name}.csv", index=False)
