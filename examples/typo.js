// A three.js material with one mistake in it, for `glslpack check examples/typo.js` to find.
import { ShaderMaterial } from "three";

export const material = new ShaderMaterial({
  uniforms: { uTime: { value: 0 } },
  fragmentShader: `
    uniform float uTime;
    void main() {
      gl_FragColor = vec4(vec3(sin(uTime * 2)), 1.0);
    }
  `,
});
