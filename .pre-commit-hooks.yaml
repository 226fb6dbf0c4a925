- id: glslpack-check
  name: glslpack check
  description: Check the shaders that changed, in files and in strings, and those that use a changed chunk.
  entry: glslpack check
  language: python
  files: |
    (?ix)\.(
      glsl|vert|frag|vs|fs|vsh|fsh|comp|compute|fx|hook|geom|tesc|tese
      |[cm]?[jt]s|[jt]sx|html?|vue|svelte|py
    )$
  # Code that is installed, vendored, built or minified. `glslpack check .` leaves it out too.
  exclude: |
    (?ix)
    (^|/)(
      node_modules|bower_components|jspm_packages|site-packages|__pycache__|dist|build|coverage
      |vendors?|vendored|third[_-]?party|3rdparty
    )/.*\.([cm]?[jt]s|[jt]sx|html?|vue|svelte|py)$
    |[.-](min|bundle|umd)\.[cm]?js$
    |\.d\.[cm]?ts$
  # In one call, a fault in a shared chunk is reported once, and pairs stay together.
  require_serial: true
- id: glslpack-format
  name: glslpack format
  description: Format the shader files that changed.
  entry: glslpack format
  language: python
  files: |
    (?ix)\.(
      vert|vs|vsh|frag|fs|fsh|comp|geom|tesc|tese|rgen|rchit|rahit|rmiss|rint|rcall|vertex
      |glslv|vshader|vertexshader|fragment|glslf|fshader|fragmentshader|gs|gsh|tcs|tes
      |csh|compute|mesh|task|glsl|fx|hook
    )$
