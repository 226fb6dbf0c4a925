"""glslpack's own checker for GLSL ES 1.00 and 3.00, as WebGL defines them.

What glslang does not check either is left to the rules in validate/, which run beside it.
"""

from glslpack.semantics.checker.faults import Edit, Fault, Location
from glslpack.semantics.checker.shader import check

__all__ = ["Edit", "Fault", "Location", "check"]
