precision highp float;

const float RINGS = 40.0;

uniform float uTime;
uniform vec3 uInk;
varying vec2 vTexCoord;

void main() {
    float wave = sin(RINGS * distance(vTexCoord, vec2(0.5)) - 3.0 * uTime);
    gl_FragColor = vec4(mix(uInk, vec3(1.0, 0.95, 0.85), smoothstep(-0.2, 0.2, wave)), 1.0);
}
