"""System format 2. These names are the file's, so they change only with the format's version."""

from typing import Any

import msgspec
import numpy as np

from idiovox.cues import CUES
from idiovox.cues.source import Networks
from idiovox.engine.conditions import CONDITIONS
from idiovox.engine.model import CueWorth, Pairing, Provenance, System
from idiovox.stats.fusion import Fusion
from idiovox.stats.performance import Performance


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    pass


class StoredCue(_Stored):
    """A cue in a fusion, and the parts that its score is a sum over, in the order of its model's rows."""

    centre: float
    gap: float
    weight: float
    parts: tuple[str, ...]


class StoredCondition(_Stored):
    shift: float
    shrinkage: float


class StoredFusion(_Stored):
    cues: dict[str, StoredCue]
    conditions: dict[str, StoredCondition]
    bias: float


class StoredPerformance(_Stored):
    same: int
    different: int
    eer_pct: float
    cllr: float
    cllr_min: float
    same_misleading_pct: float
    different_misleading_pct: float
    same_strongly_pct: float
    different_strongly_pct: float


class StoredPairing(_Stored):
    """``models`` holds 16-bit floats."""

    models: dict[str, dict[str, np.ndarray]]
    familiar: dict[str, np.ndarray]
    fusion: StoredFusion
    bounds: tuple[float, float]
    longest_s: float
    performance: StoredPerformance
    same_quantiles: np.ndarray
    different_quantiles: np.ndarray


class StoredNetworks(_Stored):
    labeller: bytes
    traits: bytes
    projection: np.ndarray
    neural: bytes | None
    warps: tuple[float, ...]
    outliner: dict[str, np.ndarray]


class StoredWorth(_Stored):
    cue: str
    weighted: bool
    eer_pct: float
    cllr_gain: float


class StoredProvenance(_Stored):
    speakers: np.ndarray
    files: np.ndarray


class StoredSystem(_Stored):
    population: str
    speakers: tuple[int, int]
    channels: tuple[str, ...]
    networks: StoredNetworks
    neural_sha256: str | None
    most_hz: float
    cues: tuple[str, ...]
    pairings: dict[str, StoredPairing]
    worth: tuple[StoredWorth, ...]
    norms: dict[str, np.ndarray]
    trained_on: StoredProvenance
    fitted_on: StoredProvenance


def _as(kind: Any, source: object, **changed: object) -> Any:
    """A ``kind`` with the attributes of ``source`` that have its fields' names."""
    names = getattr(kind, "__struct_fields__", None) or kind.__match_args__
    return kind(**{name: changed[name] if name in changed else getattr(source, name) for name in names})


def _models(pairing: Pairing | StoredPairing, dtype: type) -> dict[str, dict[str, np.ndarray]]:
    return {cue: {key: x.astype(dtype) for key, x in model.items()} for cue, model in pairing.models.items()}


def stored_fusion(fusion: Fusion, cues: tuple[str, ...]) -> StoredFusion:
    figures = np.column_stack([fusion.centres, fusion.gaps, fusion.weights]).tolist()
    effects = map(StoredCondition, fusion.shifts.tolist(), fusion.shrinkage.tolist(), strict=True)
    return StoredFusion(
        {cue: StoredCue(*row, parts=CUES[cue].parts) for cue, row in zip(cues, figures, strict=True)},  # type: ignore[misc]
        dict(zip(fusion.conditions, effects, strict=True)),
        fusion.bias,
    )


def _fusion(stored: StoredFusion, cues: tuple[str, ...]) -> Fusion:
    own, effects = [stored.cues[cue] for cue in cues], stored.conditions.values()
    if (
        any(stored.cues[cue].parts != CUES[cue].parts for cue in cues)
        or stored.conditions.keys() - CONDITIONS
    ):
        raise ValueError("unknown parts or conditions")
    return Fusion(
        np.array([cue.centre for cue in own]),
        np.array([cue.gap for cue in own]),
        np.array([cue.weight for cue in own]),
        stored.bias,
        tuple(stored.conditions),
        np.array([effect.shift for effect in effects]),
        np.array([effect.shrinkage for effect in effects]),
    )


def stored_system(system: System) -> StoredSystem:
    pairings = {
        name: _as(
            StoredPairing,
            pairing,
            models=_models(pairing, np.float16),
            fusion=stored_fusion(pairing.fusion, system.cues),
            performance=_as(StoredPerformance, pairing.performance),
        )
        for name, pairing in system.pairings.items()
    }
    return _as(
        StoredSystem,
        system,
        networks=_as(StoredNetworks, system.networks),
        pairings=pairings,
        worth=tuple(_as(StoredWorth, cue) for cue in system.worth),
        trained_on=_as(StoredProvenance, system.trained_on),
        fitted_on=_as(StoredProvenance, system.fitted_on),
    )


def system_of(stored: StoredSystem) -> System:
    """Raises ValueError or KeyError if it names a cue, a part or a condition that does not exist."""
    pairings = {
        name: _as(
            Pairing,
            pairing,
            models=_models(pairing, np.float32),
            fusion=_fusion(pairing.fusion, stored.cues),
            performance=_as(Performance, pairing.performance),
        )
        for name, pairing in stored.pairings.items()
    }
    return _as(
        System,
        stored,
        networks=_as(Networks, stored.networks),
        pairings=pairings,
        worth=tuple(_as(CueWorth, cue) for cue in stored.worth),
        trained_on=_as(Provenance, stored.trained_on),
        fitted_on=_as(Provenance, stored.fitted_on),
    )
