"""The one pipeline behind every command: link, validate, optimise, and validate again."""

from glslpack.pipeline.compiling import compile_jobs
from glslpack.pipeline.shader import Shader

__all__ = ["Shader", "compile_jobs"]
