#version 300 es
// Top: fbm and turbulence. Bottom: ridged and marble. The pointer pans all four.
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
