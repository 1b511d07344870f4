"""COMP, a reconstruction: one weighting of the family of distances per phone class and representation.

The paper never defines its index. The weights in ``comp.json`` come from ``training/tune_comp.py``.
"""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from idiovox.phones.inventory import CLASSES
from idiovox.stats.distances import RECIPES, Recipe, SpectrumSet
from idiovox.studies.tokens import TokenSet

DISTANCES = ("comp", *RECIPES)


@cache
def comp_recipe(phone_class: str, spectrum: str = "lpc21", scale: str = "mel24") -> Recipe:
    """COMP's weights for a reference of this class. All orders of LPC share theirs."""
    table = json.loads(files(__package__).joinpath("comp.json").read_bytes())
    weights = table[f"{spectrum[:3]} {scale} {phone_class}"]
    return Recipe(**weights | {name: tuple(weights[name]) for name in ("bands", "ripples")})


def spectrum_set(tokens: TokenSet, spectrum: str, scale: str, distance: str) -> SpectrumSet:
    """The tokens' spectra in one representation, to be compared by one of `DISTANCES`."""
    recipes = [
        comp_recipe(name, spectrum, scale) if distance == "comp" else RECIPES[distance] for name in CLASSES
    ]
    kinds = np.array([CLASSES.index(token.phone.phone_class) for token in tokens.tokens])
    return SpectrumSet(tokens.levels_db[spectrum, scale], tokens.centres_hz[scale], recipes, kinds)
