#version 300 es
// One landscape drawn with 1 to 6 octaves, left to right. The pointer pans.
precision highp float;
precision highp int;

#include "noise.glsl"
#include "fbm.glsl"

uniform float u_time;
uniform vec2 u_resolution;
uniform vec2 u_mouse;

out vec4 fragColor;

const int BAND_COUNT = 6; // Number of bands
const float SCALE = 2.6; // Noise cells per height
const float DRIFT_SPEED = 0.08; // Drift speed
const float SEA_LEVEL = -0.02; // Sea level
const float RELIEF = 0.3; // Hill shading
const vec3 DEEP_COLOR = vec3(0.03, 0.13, 0.28); // Deep water
const vec3 SHALLOW_COLOR = vec3(0.2, 0.64, 0.68); // Shallow water
const vec3 SAND_COLOR = vec3(0.94, 0.86, 0.64); // Beaches
const vec3 FOREST_COLOR = vec3(0.25, 0.48, 0.32); // Forests
const vec3 PEAK_COLOR = vec3(0.96, 0.94, 0.88); // Peaks
const vec3 DIVIDER_COLOR = vec3(0.03, 0.05, 0.1); // Dividers

vec3 terrainColor(float altitude, float sunwardSlope, float shoreWidth) {
    vec3 sea = mix(SHALLOW_COLOR, DEEP_COLOR, 1.0 - exp(11.0 * min(altitude, 0.0)));
    vec3 land = mix(SAND_COLOR, FOREST_COLOR, smoothstep(0.0, 0.08, altitude));
    land = mix(land, PEAK_COLOR, smoothstep(0.13, 0.34, altitude));
    land *= 1.0 - RELIEF * sunwardSlope * smoothstep(0.0, 0.08, altitude);
    return mix(sea, land, smoothstep(-shoreWidth, shoreWidth, altitude));
}

// A row of dots at the foot of a band counts its octaves.
float countDots(vec2 fromBandFoot, int count, float spacing) {
    float firstDot = -0.5 * float(count - 1);
    vec2 p = fromBandFoot / spacing - vec2(firstDot, 1.5);
    p.x -= clamp(round(p.x), 0.0, float(count - 1));
    return clamp((0.28 - length(p)) * spacing + 0.5, 0.0, 1.0);
}

void main() {
    float bandWidth = u_resolution.x / float(BAND_COUNT);
    int octaves = 1 + int(gl_FragCoord.x / bandWidth);
    vec2 fromBandFoot = gl_FragCoord.xy - vec2((float(octaves) - 0.5) * bandWidth, 0.0);

    float pixelSize = SCALE / u_resolution.y;
    vec2 p = (gl_FragCoord.xy - u_mouse) * pixelSize + vec2(DRIFT_SPEED * u_time, 0.0);
    float height = fbm(p, octaves);
    float sunwardSlope = (fbm(p + vec2(-0.003, 0.004), octaves) - height) / 0.005;
    vec3 color = terrainColor(height - SEA_LEVEL, sunwardSlope, 0.5 * pixelSize);

    float dotSpacing = min(0.025 * u_resolution.y, bandWidth / float(BAND_COUNT + 2));
    float footer = step(gl_FragCoord.y, 3.0 * dotSpacing);
    float divider = clamp(abs(fromBandFoot.x) - 0.5 * bandWidth + 2.0, 0.0, 1.0);
    color = mix(color, DIVIDER_COLOR, max(divider, 0.85 * footer));
    color = mix(color, PEAK_COLOR, countDots(fromBandFoot, octaves, dotSpacing));
    fragColor = vec4(color, 1.0);
}
