"""glslify's modules: what each name in them means, and how the bundle spells it."""
