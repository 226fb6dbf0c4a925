#version 300 es
// A p5.js filter: misty mountains, a different range for each seed.
// Load it with createFilterShader(), then call setUniform("seed", 150).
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
uniform float seed;

out vec4 fragColor;

const int RIDGE_COUNT = 6; // Number of ridges
const float RIDGE_HEIGHT = 0.34; // Height of the peaks
const float MIST = 0.55; // Mist in the valleys
const vec3 SKY_COLOR = vec3(0.42, 0.62, 0.72); // Sky overhead
const vec3 MIST_COLOR = vec3(1.0, 0.86, 0.72); // Horizon and mist
const vec3 FAR_COLOR = vec3(0.58, 0.64, 0.72); // Farthest ridge
const vec3 NEAR_COLOR = vec3(0.03, 0.12, 0.2); // Nearest ridge
const vec3 SUN_COLOR = vec3(1.0, 0.97, 0.88); // Sun

void main() {
    float aspect = canvasSize.x / canvasSize.y;
    vec2 p = vec2(vTexCoord.x * aspect, vTexCoord.y);
    float pixelSize = 1.0 / canvasSize.y;

    vec3 color = mix(SKY_COLOR, MIST_COLOR, smoothstep(-0.15, 0.42, p.y));
    float fromSun = distance(p, vec2(aspect * mix(0.15, 0.85, valueNoise(vec2(seed, 3.0))), 0.2));
    float disc = clamp((0.05 - fromSun) / pixelSize, 0.0, 1.0);
    color = mix(color, SUN_COLOR, max(disc, 0.7 * exp(-7.0 * fromSun)));

    for (int ridge = 0; ridge < RIDGE_COUNT; ridge++) {
        float nearness = (float(ridge) + 1.0) / float(RIDGE_COUNT);
        vec2 along = vec2(p.x * mix(4.5, 2.2, nearness), seed + 17.3 * float(ridge));
        float base = mix(0.3, 0.88, nearness);
        float crest = base - RIDGE_HEIGHT * (valueFbm(along) - 0.5);
        float belowCrest = p.y - crest;

        vec3 rock = mix(FAR_COLOR, NEAR_COLOR, nearness);
        float wisps = 0.7 + 0.6 * valueNoise(along + vec2(0.0, 16.0 * p.y));
        float mist = MIST * wisps * smoothstep(0.0, 0.26, 0.5 * (belowCrest + p.y - base)) * (1.1 - nearness);
        color = mix(color, mix(rock, MIST_COLOR, mist), clamp(belowCrest / pixelSize, 0.0, 1.0));
    }
    fragColor = vec4(color, 1.0);
}
