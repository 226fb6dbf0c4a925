"""The manifest: what was built, as JSON for other tools."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glslpack.pipeline import Shader

MANIFEST_VERSION = 1


def describe(shader: "Shader") -> dict[str, Any]:
    """The fields of a bundle's record that only the pipeline can supply."""
    return {
        "stage": shader.bundle.stage,
        "version": str(shader.compiled.bundle.version),
        "host": shader.host.name,
        "target": shader.compiled.target,
        "constants": {
            const.name: {"type": const.type, "value": const.value} for const in shader.constants
        },
        "interface": shader.interface.as_json(),
    }


def bundle_record(
    described: Mapping[str, Any],
    data: bytes,
    entry: str,
    variant: str | None,
    sources: Sequence[str],
) -> dict[str, Any]:
    """A bundle's record in the manifest. `sources` are files, and the entry's is first."""
    return {
        "entry": entry,
        "variant": variant,
        "sha256": hashlib.sha256(data).hexdigest(),
        "bytes": len(data),
        "sources": list(sources),
        **described,
    }


def manifest(records: Mapping[str, Mapping[str, Any]]) -> str:
    """The manifest's text, from each bundle's record by file name."""
    content = {"generator": "glslpack", "version": MANIFEST_VERSION, "bundles": records}
    return json.dumps(content, indent=2) + "\n"
