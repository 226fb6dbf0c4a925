"""The file in an output folder that lists what glslpack wrote there."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from glslpack.source.store import OUTPUT_RECORD

RECORD_VERSION = 1


class Recorded(NamedTuple):
    entry: str | None
    """Relative to the output folder; None for a file about the whole build."""
    sha256: str


def read_record(folder: str) -> dict[str, Recorded]:
    """A record that cannot be read claims nothing, so nothing is removed on its word."""
    try:
        with open(os.path.join(folder, OUTPUT_RECORD), "rb") as file:
            outputs = json.load(file)["outputs"]
        return {
            name: Recorded(each["entry"] and str(each["entry"]), each["sha256"])
            for name, each in outputs.items()
            if "\0" not in name
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def record_text(outputs: Mapping[str, Recorded]) -> str:
    """One line a file, so that it merges well where the output folder is committed."""
    lines = (
        f"{json.dumps(name)}: {json.dumps(outputs[name]._asdict())}" for name in sorted(outputs)
    )
    return f'{{"version": {RECORD_VERSION}, "outputs": {{\n' + ",\n".join(lines) + "\n}}\n"


def is_output(path: str) -> bool:
    """Whether a build wrote the file at this real path."""
    folder = path
    while folder != (folder := os.path.dirname(folder)):
        if os.path.relpath(path, folder).replace(os.sep, "/") in read_record(folder):
            return True
    return False
