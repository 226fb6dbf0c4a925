"""The former home of `shader_files`."""

from glslpack.source.store import shader_files

__all__ = ["shader_files"]
