#version 300 es
// The same fbm after 0, 1 and 2 steps of domain warping, left to right.
// The pointer's x sets the strength and its y the zoom.
precision highp float;
precision highp int;

#include "noise.glsl"
#include "fbm.glsl"

uniform float u_time;
uniform vec2 u_resolution;
uniform vec2 u_mouse;

out vec4 fragColor;

const float SCALE = 2.0; // Noise cells per height
const float WARP_STRENGTH = 1.8; // Warp strength
const float DRIFT_SPEED = 0.05; // Drift speed
const float CONTRAST = 1.45; // Contrast
const vec3 INK_COLOR = vec3(0.03, 0.07, 0.17); // Lowest values and dividers
const vec3 COOL_COLOR = vec3(0.08, 0.45, 0.56); // Low values
const vec3 PAPER_COLOR = vec3(0.98, 0.92, 0.78); // Middle values
const vec3 WARM_COLOR = vec3(0.9, 0.36, 0.17); // High values

vec3 palette(float value) {
    vec3 color = mix(INK_COLOR, COOL_COLOR, smoothstep(0.05, 0.48, value));
    color = mix(color, PAPER_COLOR, smoothstep(0.42, 0.7, value));
    return mix(color, WARM_COLOR, smoothstep(0.66, 0.95, value));
}

void main() {
    vec2 pointer = u_mouse / u_resolution;
    float strength = 2.0 * pointer.x * WARP_STRENGTH;
    float scale = SCALE * exp2(1.0 - 2.0 * pointer.y);

    float panelWidth = u_resolution.x / 3.0;
    int warpSteps = int(gl_FragCoord.x / panelWidth);
    vec2 panelCentre = vec2((float(warpSteps) + 0.5) * panelWidth, 0.5 * u_resolution.y);
    vec2 fromCentre = gl_FragCoord.xy - panelCentre;
    vec2 p = fromCentre * scale / u_resolution.y + vec2(0.0, DRIFT_SPEED * u_time);

    float value;
    if (warpSteps == 0) {
        value = fbm(p);
    } else if (warpSteps == 1) {
        value = warpOnce(p, strength);
    } else {
        value = warpTwice(p, strength);
    }

    float divider = clamp(abs(fromCentre.x) - 0.5 * panelWidth + 2.5, 0.0, 1.0);
    fragColor = vec4(mix(palette(0.5 + CONTRAST * value), INK_COLOR, divider), 1.0);
}
