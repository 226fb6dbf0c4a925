- id: glslpack-check
  name: glslpack check
  description: Check the shaders that changed, and the entries that include a changed chunk.
  entry: glslpack check
  language: python
  files: (?i)\.(glsl|vert|frag|vs|fs|vsh|fsh|comp|geom|tesc|tese)$
  # In one call, a fault in a shared chunk is reported once, and pairs stay together.
  require_serial: true
