"""three.js's RawShaderMaterial, which has chunks and unrolled loops but no prefix."""

from glslpack.hosts.three import ThreeAdapter

ADAPTER = ThreeAdapter(is_raw=True)
