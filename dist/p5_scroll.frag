#version 300 es
// A p5.js filter: flames that scroll upwards.
// p5 supplies no clock, so call setUniform("u_time", millis() / 1000) in draw().
precision highp float;
precision highp int;

// Value noise on an integer hash, so that every driver draws the same picture.
// It needs 32 bits: declare `precision highp int;` before including this file.

const int VALUE_OCTAVES = 5; // Layers of detail

// Within 0..1. Takes ints because converting a negative float straight to uint is undefined.
float cellValue(ivec2 cell) {
    uint bits = uint(cell.x) * 0x3c6ef373u + uint(cell.y) * 0xbb67ae85u + 0x1f83d9abu;
    bits = (bits ^ (bits >> 16u)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x6a09e667u;
    return float(bits >> 8u) / 16777216.0;
}

float valueNoise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 blend = smoothstep(0.0, 1.0, p - floor(p));
    float firstRow = mix(cellValue(cell), cellValue(cell + ivec2(1, 0)), blend.x);
    float secondRow = mix(cellValue(cell + ivec2(0, 1)), cellValue(cell + ivec2(1, 1)), blend.x);
    return mix(firstRow, secondRow, blend.y);
}

// Within 0..1 for any number of octaves.
float valueFbm(vec2 p) {
    float sum = 0.0;
    float totalAmplitude = 0.0;
    float amplitude = 1.0;
    for (int octave = 0; octave < VALUE_OCTAVES; octave++) {
        sum += amplitude * valueNoise(p);
        totalAmplitude += amplitude;
        // Turning each octave hides the square grid.
        p = mat2(1.6, 1.2, -1.2, 1.6) * p + vec2(5.3, 9.1);
        amplitude *= 0.5;
    }
    return sum / totalAmplitude;
}

in vec2 vTexCoord; // (0, 0) is the top left

uniform vec2 canvasSize;
uniform float u_time;

out vec4 fragColor;

const float SCALE = 4.0; // Noise cells per height
const float SCROLL_SPEED = 0.9; // Scroll speed
const float FLAME_HEIGHT = 0.6; // Height of the flames
const float CURL = 1.3; // Curl of the flames
const vec3 NIGHT_COLOR = vec3(0.03, 0.02, 0.08); // Background
const vec3 SMOKE_COLOR = vec3(0.24, 0.07, 0.18); // Smoke
const vec3 EMBER_COLOR = vec3(0.85, 0.18, 0.08); // Flame tips
const vec3 FLAME_COLOR = vec3(1.0, 0.64, 0.14); // Flame body
const vec3 CORE_COLOR = vec3(1.0, 0.96, 0.76); // Flame core

void main() {
    vec2 p = SCALE * vec2(vTexCoord.x * canvasSize.x / canvasSize.y, vTexCoord.y);
    float scroll = SCROLL_SPEED * u_time;
    float height = 1.0 - vTexCoord.y;

    // The sway rises more slowly than the flames, so they change shape as they go.
    float sway = valueFbm(p + vec2(31.0, 0.6 * scroll)) - 0.5;
    float fuel = valueFbm(vec2(1.6 * p.x + CURL * sway * (0.5 + 2.0 * height), 0.6 * p.y + scroll));
    float heat = 0.4 + fuel - 0.62 * height / FLAME_HEIGHT;

    vec3 color = mix(NIGHT_COLOR, SMOKE_COLOR, smoothstep(-0.25, 0.36, heat));
    color = mix(color, EMBER_COLOR, smoothstep(0.3, 0.48, heat));
    color = mix(color, FLAME_COLOR, smoothstep(0.44, 0.72, heat));
    color = mix(color, CORE_COLOR, smoothstep(0.68, 1.05, heat));
    fragColor = vec4(color, 1.0);
}
