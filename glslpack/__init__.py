"""glslpack, the build tool for GLSL. These names are the whole public API."""

from glslpack.api import Bundled, bundle, bundle_text
from glslpack.diagnostics import Diagnostic, GlslpackError
from glslpack.version import VERSION as __version__

__all__ = ["Bundled", "Diagnostic", "GlslpackError", "__version__", "bundle", "bundle_text"]
