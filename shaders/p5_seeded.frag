#version 300 es
// A p5.js filter: misty mountains, a different range for each seed.
// Load it with createFilterShader(), then call setUniform("seed", 150).
precision highp float;
precision highp int;

#include "value_noise.glsl"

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
