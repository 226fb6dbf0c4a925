"""Reading GLSL: the outline, the preprocessor, the full tree, scopes and types."""
