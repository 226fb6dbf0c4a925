#version 300 es
// Bands of ink, carried from frame to frame by a current of fbm. The pointer stirs them.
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
