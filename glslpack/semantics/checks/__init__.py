"""The checks: GLSL ES 1.00 and 3.00 as WebGL defines them, and what glslang misses elsewhere."""
