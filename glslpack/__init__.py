"""glslpack: the build tool for GLSL."""
