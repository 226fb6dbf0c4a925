"""A small p5.js project whose shaders are in strings."""

LIBRARY = """export const green = /* glsl */`
const float GREEN = 0.5; // Green
float green() { return GREEN; }
`;
"""
SKETCH = """import { green } from './lib.js';
const N = 2;
const vertSrc = `precision highp float;
attribute vec3 aPosition;
void main() { gl_Position = vec4(aPosition.xy * 2.0 - 1.0, 0.0, 1.0); }`;
const fragSrc = `precision highp float;
uniform float gain; // Gain 0..2
const float RED = 0.25;
#define COUNT ${N}
${green}
void main() {
#ifdef DARK
  discard;
#endif
  gl_FragColor = vec4(RED, green(), float(COUNT) / 10.0 + gain, 1.0);
}`;
const copySrc = 'precision highp float;' +
  'uniform sampler2D tex;' +
  'void main() { gl_FragColor = texture2D(tex, vec2(0.5)).gbra; }';
function setup() {
  createShader(vertSrc, fragSrc);
  createShader(vertSrc, copySrc);
}
"""
FILES = {"lib.js": LIBRARY, "sketch.js": SKETCH}
COLOUR = (0.25, 0.5, 0.2)


def raw_page(fragment):
    """Raw WebGL code in which the expression `fragment` gives a shader. `mode` is not known."""
    return f"""export function make(gl, mode) {{
  const fs = {fragment};
  gl.shaderSource(gl.createShader(gl.FRAGMENT_SHADER), fs);
}}
"""


# Only the second choice is valid.
WITH_CHOICE = raw_page(
    """`precision highp float;
  ${mode ? 'const vec2 B = 0.5;' : 'const float A = 0.5;'}
  void main() { gl_FragColor = vec4(A, 0.0, 0.0, 1.0); }`"""
)
UNKNOWN = raw_page("`precision highp float;\n${mode}\nvoid main() { gl_FragColor = shade(); }`")
