"""Reading GLSL: tokens, the preprocessor, declarations, the tree and its printer."""
