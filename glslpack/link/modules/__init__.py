"""glslify's modules: what each name in them means, and what it is called in the bundle."""
