#version 300 es
// Bands of ink, carried from frame to frame by a current of fbm. The pointer stirs them.
precision highp float;
precision highp int;

#include "noise.glsl"
#include "fbm.glsl"

const float SPEED = 0.0008; // Canvas heights a frame
const float RENEWAL = 0.004; // How much fresh ink each frame adds

uniform sampler2D u_doubleBuffer0;
uniform vec2 u_resolution;
uniform vec2 u_mouse;
uniform float u_time;

out vec4 color;

#ifdef DOUBLE_BUFFER_0

float stream(vec2 p) {
    return fbm(2.0 * p + vec2(0.03 * u_time, 3.0), 2);
}

// The curl of a field has no sources or sinks, so the ink swirls and never piles up.
vec2 current(vec2 p) {
    const vec2 STEP = vec2(0.01, 0.0);
    vec2 slope = vec2(stream(p + STEP), stream(p + STEP.yx)) - stream(p);
    vec2 away = p - u_mouse / u_resolution.y;
    slope = slope / STEP.x + 25.0 * away * exp(-50.0 * dot(away, away));
    return vec2(slope.y, -slope.x);
}

vec3 freshInk(vec2 p) {
    float band = 7.0 * p.y + 2.0 * fbm(1.5 * p);
    float depth = smoothstep(-0.3, 1.0, sin(2.1 * band));
    vec3 ink = mix(vec3(0.02, 0.05, 0.16), vec3(0.0, 0.5, 0.62), depth);
    ink = mix(ink, vec3(1.0, 0.42, 0.14), smoothstep(0.75, 0.85, sin(1.3 * band + 1.0)));
    return mix(ink, vec3(1.0, 0.94, 0.8), smoothstep(0.8, 0.9, sin(4.7 * band)));
}

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution.y;
    vec2 from = p - SPEED * current(p);
    vec4 carried = texture(u_doubleBuffer0, from * u_resolution.y / u_resolution);
    // A buffer starts at zero, so the first frame is all fresh.
    color = vec4(mix(freshInk(p), carried.rgb, carried.a * (1.0 - RENEWAL)), 1.0);
}

#else

vec3 inkAt(vec2 offset) {
    return texture(u_doubleBuffer0, (gl_FragCoord.xy + offset) / u_resolution).rgb;
}

// Lighter ink stands higher, and catches the light like wet paint.
void main() {
    vec3 ink = inkAt(vec2(0.0));
    float rise = dot(inkAt(vec2(1.0, -1.0)) - inkAt(vec2(-1.0, 1.0)), vec3(0.001 * u_resolution.y));
    ink = mix(ink, smoothstep(0.0, 1.0, ink), 0.6);
    color = vec4(ink * (1.0 + 1.5 * rise) + smoothstep(0.04, 0.3, rise) * 0.35, 1.0);
}

#endif
