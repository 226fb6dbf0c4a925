#version 300 es
// Top: fbm and turbulence. Bottom: ridged and marble. The pointer pans all four.
precision highp float;
precision highp int;

#include "noise.glsl"
#include "fbm.glsl"

uniform float u_time;
uniform vec2 u_resolution;
uniform vec2 u_mouse;

out vec4 fragColor;

const float SCALE = 5.0; // Noise cells per height
const float DRIFT_SPEED = 0.1; // Drift speed
const vec3 FBM_COLOR = vec3(0.16, 0.55, 0.72); // Fbm tint
const vec3 TURBULENCE_COLOR = vec3(0.92, 0.36, 0.14); // Turbulence tint
const vec3 RIDGED_COLOR = vec3(0.46, 0.26, 0.72); // Ridged tint
const vec3 MARBLE_COLOR = vec3(0.3, 0.6, 0.52); // Marble tint
const vec3 SHADOW_COLOR = vec3(0.03, 0.04, 0.11); // Low values and dividers
const vec3 HIGHLIGHT_COLOR = vec3(1.0, 0.97, 0.88); // High values

// A quadratic curve through the tint, so the ramp has no visible corner.
vec3 ramp(vec3 tint, float value) {
    float t = clamp(value, 0.0, 1.0);
    vec3 control = 2.0 * tint - 0.5 * (SHADOW_COLOR + HIGHLIGHT_COLOR);
    return mix(mix(SHADOW_COLOR, control, t), mix(control, HIGHLIGHT_COLOR, t), t);
}

void main() {
    vec2 centre = 0.5 * u_resolution;
    bool isLeft = gl_FragCoord.x < centre.x;
    bool isTop = gl_FragCoord.y >= centre.y;

    // Every panel shows the same patch of noise, so their features can be compared.
    vec2 p = (mod(gl_FragCoord.xy, centre) - u_mouse) * SCALE / u_resolution.y;
    p.x += DRIFT_SPEED * u_time;

    vec3 color;
    if (isTop && isLeft) {
        color = ramp(FBM_COLOR, 0.5 + 1.5 * fbm(p));
    } else if (isTop) {
        color = ramp(TURBULENCE_COLOR, 2.0 * turbulence(p) - 0.05);
    } else if (isLeft) {
        color = ramp(RIDGED_COLOR, 1.15 * ridged(p) - 0.05);
    } else {
        color = ramp(MARBLE_COLOR, pow(max(marble(p), 0.0), 0.4));
    }

    vec2 fromCentre = abs(gl_FragCoord.xy - centre);
    float divider = clamp(2.5 - min(fromCentre.x, fromCentre.y), 0.0, 1.0);
    fragColor = vec4(mix(color, SHADOW_COLOR, divider), 1.0);
}
