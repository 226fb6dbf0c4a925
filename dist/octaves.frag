#version 300 es
// One landscape drawn with 1 to 6 octaves, left to right. The pointer pans.
precision highp float;
precision highp int;

// Integer hashing gives the same pattern on every GPU, which fract(sin(x)) does not.
// It needs 32 bits: declare `precision highp int;` before including this file.

uint hash(uint bits) {
    // Multiplying only carries bits upwards, so the shifts fold them back down.
    bits = (bits ^ (bits >> 16u)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x6a09e667u;
    return bits ^ (bits >> 16u);
}

// Takes ints because converting a negative float straight to uint is undefined.
uint hash(ivec2 cell) {
    return hash(uint(cell.x) * 0x3c6ef373u + uint(cell.y) * 0xbb67ae85u + 0x510e527fu);
}

vec2 unitGradient(ivec2 cell) {
    // 24 bits are all that a float holds exactly.
    float turns = float(hash(cell) >> 8u) / 16777216.0;
    float angle = radians(360.0) * turns;
    return vec2(cos(angle), sin(angle));
}

// Flat to the second derivative at both ends, so lighting does not reveal the grid.
vec2 quinticFade(vec2 t) {
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
}

// Zero at whole coordinates, and always within +-sqrt(2)/2.
float gradientNoise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 offset = p - floor(p);

    float bottomLeft = dot(unitGradient(cell), offset);
    float bottomRight = dot(unitGradient(cell + ivec2(1, 0)), offset - vec2(1.0, 0.0));
    float topLeft = dot(unitGradient(cell + ivec2(0, 1)), offset - vec2(0.0, 1.0));
    float topRight = dot(unitGradient(cell + ivec2(1, 1)), offset - vec2(1.0, 1.0));

    vec2 blend = quinticFade(offset);
    return mix(mix(bottomLeft, bottomRight, blend.x), mix(topLeft, topRight, blend.x), blend.y);
}
// Fractal sums of gradientNoise(vec2), which the entry supplies, usually from noise.glsl.

const int FBM_OCTAVES = 5; // Layers of detail
const float FBM_LACUNARITY = 2.0; // Frequency step per octave
const float FBM_GAIN = 0.5; // Amplitude step per octave

// Without the shift, the same shape would repeat at every size around the origin.
vec2 nextOctave(vec2 p) {
    return p * FBM_LACUNARITY + vec2(17.0, 5.0);
}

float fbm(vec2 p, int octaves) {
    float sum = 0.0;
    float amplitude = 0.5;
    for (int octave = 0; octave < octaves; octave++) {
        sum += amplitude * gradientNoise(p);
        p = nextOctave(p);
        amplitude *= FBM_GAIN;
    }
    return sum;
}

// Within about +-0.49 at the default settings.
float fbm(vec2 p) {
    return fbm(p, FBM_OCTAVES);
}

// Round billows with sharp creases. sqrt(2) stretches each octave to 0..1.
float turbulence(vec2 p) {
    float sum = 0.0;
    float amplitude = 0.5;
    for (int octave = 0; octave < FBM_OCTAVES; octave++) {
        sum += amplitude * abs(gradientNoise(p)) * sqrt(2.0);
        p = nextOctave(p);
        amplitude *= FBM_GAIN;
    }
    return sum;
}

// The creases turned into crests, within 0..1 at the default settings.
float ridged(vec2 p) {
    float sum = 0.0;
    float amplitude = 0.5;
    float previousCrest = 1.0;
    for (int octave = 0; octave < FBM_OCTAVES; octave++) {
        float crest = 1.0 - abs(gradientNoise(p)) * sqrt(2.0);
        crest *= crest;
        // Detail gathers on the crests and leaves the valleys smooth.
        sum += amplitude * crest * previousCrest;
        previousCrest = crest;
        p = nextOctave(p);
        amplitude *= FBM_GAIN;
    }
    return sum;
}

// Diagonal stripes bent by turbulence, within 0..1.
float marble(vec2 p) {
    return 0.5 + 0.5 * sin(dot(p, vec2(3.0, 2.0)) + 9.0 * turbulence(p));
}

// Two distant samples are unrelated, so together they make a direction.
vec2 fbmVector(vec2 p) {
    return vec2(fbm(p + vec2(3.1, 17.4)), fbm(p + vec2(-23.6, 8.3)));
}

float warpOnce(vec2 p, float strength) {
    return fbm(p + strength * fbmVector(p));
}

float warpTwice(vec2 p, float strength) {
    return fbm(p + strength * fbmVector(p + strength * fbmVector(p)));
}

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
