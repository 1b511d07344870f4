"""Reads system format 1, and supplies what that format left unsaid."""

import hashlib

import numpy as np

from idiovox.engine.schema import StoredSystem, stored_fusion
from idiovox.io.packing import archived, array_bytes, array_of, converted, members_of, plain_value
from idiovox.stats.fusion import Fusion

_WARPS = (0.91, 1.1)
_CONDITIONS = (
    "shortness",
    "unequal noise",
    "shared noise",
    "channel likeness",
    "novelty",
    "the less clear side",
    "the clearer side",
)


def migrated(content: bytes) -> StoredSystem:
    system = plain_value(content, lambda node: dict(node.get("fields", node.get("mapping", node))))
    system["networks"] |= {"warps": _WARPS, "outliner": {}}
    system["norms"] = {}
    for pairing in system["pairings"].values():
        pairing["familiar"] = {}
        pairing["fusion"] = stored_fusion(Fusion(**pairing["fusion"], conditions=_CONDITIONS), system["cues"])
    return converted(system, StoredSystem)


def reported_sha256(content: bytes) -> str:
    """What the reports of format 1 called ``system_sha256``: the content's hash, with its models in 32 bits."""
    members = members_of(content)
    for name, member in members.items():
        if name.endswith(".npy") and (array := array_of(member)).dtype == np.float16:
            members[name] = array_bytes(array.astype(np.float32))
    return hashlib.sha256(archived(members)).hexdigest()
