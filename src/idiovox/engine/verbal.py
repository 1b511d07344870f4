"""A likelihood ratio in figures and in words."""

import math

SCALE = "ENFSI verbal scale (2015)"
SAME, DIFFERENT = "the same speaker", "different speakers"

_STEPS = (
    (6, "extremely strong"),
    (4, "very strong"),
    (3, "strong"),
    (2, "moderately strong"),
    (1, "moderate"),
    (math.log10(2), "weak"),
)


def strength(log10_lr: float) -> str | None:
    """The scale's word for an LR or its inverse; None between 1/2 and 2."""
    return next((word for least, word in _STEPS if abs(log10_lr) >= least), None)


def times(log10_lr: float) -> str:
    """The LR or its inverse, whichever is above 1, cut to two digits so that it never claims more."""
    step = 10.0 ** (math.floor(abs(log10_lr)) - 1)
    value = math.floor(10 ** abs(log10_lr) / step + 1e-9) * step
    return f"{value:,.{int(step < 1)}f}"


def sentence(log10_lr: float, *, bounded: bool = False) -> str:
    """A statement about the evidence. It is never a probability that the speakers are the same.

    Args:
        bounded: The LR was held at a bound, short of what its terms add up to.
    """
    word = strength(log10_lr)
    if word is None:
        return "The speech is about as likely from one speaker as from two: it supports neither proposition."
    favoured, other = (SAME, DIFFERENT) if log10_lr > 0 else (DIFFERENT, SAME)
    return (
        f"The speech is {'at least' if bounded else 'about'} {times(log10_lr)} times more likely if it is from "
        f"{favoured} than if it is from {other}: {word} support for {favoured}."
    )
