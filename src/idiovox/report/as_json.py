"""Results as JSON, the same on standard output and in files."""

import json
from pathlib import Path

from idiovox.io.atomic import replacing


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=1)


def write_json(value: object, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_text(json_text(value) + "\n", encoding="utf-8")
