#version 300 es
// The same fbm after 0, 1 and 2 steps of domain warping, left to right.
// The pointer's x sets the strength and its y the zoom.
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
