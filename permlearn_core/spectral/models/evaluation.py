"""How well a model predicts some sequences."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Means over `positions`: every symbol and every end.

    `error` is the share at which the likeliest symbol was not the next, `negative` the share at which a
    raw next-symbol value was below zero, `floored` the share at which one was raised to the floor, and
    `unseen` the share taken by symbols outside the alphabet.
    """

    perplexity: float
    error: float
    negative: float
    floored: float
    unseen: float
    positions: int

    def __repr__(self) -> str:
        shares = (
            f", {share:.1%} {name}"
            for name in ("negative", "floored", "unseen")
            if (share := getattr(self, name))
        )
        scores = f"perplexity {self.perplexity:.4g}, error {self.error:.1%}{''.join(shares)}"
        return f"<Evaluation: {scores}, {self.positions:,} positions>"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([vars(self)])
