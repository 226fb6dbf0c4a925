#include "./bands.glsl"

uniform float uTime;
uniform vec3 uLow;
uniform vec3 uHigh;
varying vec3 vPosition;
varying vec3 vNormal;

void main() {
    vec3 ground = mix(uLow, uHigh, bands(vPosition, uTime));
    float light = max(dot(normalize(vNormal), vec3(0.48, 0.6, 0.64)), 0.03);
    gl_FragColor = vec4(ground * light, 1.0);
    #include <colorspace_fragment>
}
