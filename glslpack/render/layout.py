"""The former names of what semantics/reflection.py has."""

from glslpack.semantics.reflection import Uniform
from glslpack.semantics.reflection import flat_uniforms as list_slots

__all__ = ["Uniform", "list_slots"]
