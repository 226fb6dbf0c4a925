#version 300 es
// A low sun over drifting banks of cloud. The pointer moves the sun.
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

const float WIND_SPEED = 0.05; // Wind speed
const float COVERAGE = 0.5; // High cloud cover
const int BANK_COUNT = 5; // Rows of low cloud
const float PUFFINESS = 1.0; // Height of the billows
const float SUN_GLOW = 1.0; // Glow around the sun
const vec3 ZENITH_COLOR = vec3(0.1, 0.24, 0.52); // Sky overhead
const vec3 HAZE_COLOR = vec3(0.74, 0.56, 0.7); // Middle sky and haze
const vec3 HORIZON_COLOR = vec3(1.0, 0.68, 0.46); // Sky at the horizon
const vec3 SUN_COLOR = vec3(1.0, 0.8, 0.55); // Sunlight
const vec3 SHADOW_COLOR = vec3(0.22, 0.25, 0.46); // Cloud in shadow

// Light adds up correctly only in linear values.
vec3 toLinear(vec3 color) {
    return color * color;
}

// Highlights roll off instead of clipping.
vec3 toDisplay(vec3 light) {
    return sqrt(tanh(clamp(1.1 * light, 0.0, 8.0)));
}

// `p` and `sun` are in screen heights, from the middle of the horizon.
vec3 skyLight(vec2 p, vec2 sun) {
    float height = max(p.y, 0.0);
    vec3 sky = mix(HAZE_COLOR, ZENITH_COLOR, smoothstep(0.05, 0.62, height));
    sky = mix(sky, HORIZON_COLOR, exp(-7.0 * height - 0.8 * abs(p.x - sun.x)));
    float fromSun = distance(p, sun);
    float glow = 0.5 * exp(-6.0 * fromSun) + 1.6 * exp(-20.0 * fromSun);
    return toLinear(sky) + toLinear(SUN_COLOR) * SUN_GLOW * glow;
}

// Thin cloud takes the colour of the sun; deeper in, only the red is left.
vec3 sunlightThrough(float depth) {
    return toLinear(SUN_COLOR) * exp(-depth * vec3(1.0, 1.3, 1.35));
}

float highCloudDensity(vec2 p) {
    // Dividing by height lays the noise on a ceiling that recedes to the horizon.
    vec2 ceiling = vec2(p.x, 1.3) / (max(p.y, 0.0) + 0.16);
    ceiling += vec2(7.0 - WIND_SPEED * u_time, 3.0 + 0.25 * ceiling.x);
    float patches = 0.3 * gradientNoise(0.7 * ceiling);
    return fbm(1.8 * ceiling) + patches + 0.6 * (COVERAGE - 0.5);
}

vec3 addHighClouds(vec3 background, vec2 p, vec2 sun) {
    float density = highCloudDensity(p);
    float opacity = smoothstep(0.0, 0.17, density) * smoothstep(0.05, 0.28, p.y);
    if (opacity <= 0.0) {
        return background;
    }
    float sunward = highCloudDensity(mix(p, sun, 0.04));
    float depth = max(0.6 + 11.0 * sunward - 5.0 * density, 0.0);
    float nearSun = exp(-2.0 * distance(p, sun));
    vec3 ambient = toLinear(mix(HAZE_COLOR, SHADOW_COLOR, smoothstep(-0.15, 0.25, density)));
    return mix(background, ambient + sunlightThrough(depth) * (0.45 + 1.8 * nearSun), opacity);
}

// 0 at the horizon, 1 at the viewer.
float bankNearness(int bank) {
    return (float(bank) + 0.5) / float(BANK_COUNT);
}

// Nearer banks are larger and lower on the screen. The top of each is near y = 0.
vec2 toBankSpace(vec2 p, int bank) {
    float nearness = bankNearness(bank);
    float scale = mix(12.0, 2.2, sqrt(nearness));
    vec2 fromTop = p + vec2(0.0, 0.33 * nearness * sqrt(nearness));
    return fromTop * scale + vec2(53.0 * nearness - WIND_SPEED * u_time, 0.0);
}

// Positive inside the cloud.
float bankDensity(vec2 q, float swell) {
    // Turned and bent, because side lighting would show the noise's grid as a weave.
    vec2 bent = mat2(0.96, 0.28, -0.28, 0.96) * q + 0.018 * sin(9.0 * q.yx);
    return PUFFINESS * (turbulence(bent) + swell) - 0.9 * q.y;
}

// Light and opacity of one bank.
vec4 shadeBank(vec2 p, vec2 sun, vec3 sky, int bank) {
    vec2 q = toBankSpace(p, bank);
    float swell = 0.55 * gradientNoise(vec2(0.45 * q.x, 0.3)) - 0.25;
    float density = bankDensity(q, swell);

    // Where the cloud thins towards the sun, it faces the sun. Two steps catch two sizes of billow.
    vec2 toSun = normalize(vec2(sun.x - p.x, 0.6));
    float fineRise = bankDensity(q + 0.034 * toSun, swell) - density;
    float broadRise = bankDensity(q + 0.16 * toSun, swell) - density;
    float depth = max(1.35 + 3.2 * density + 8.5 * fineRise + 4.0 * broadRise, 0.0);

    float openness = exp(-2.0 * max(density + broadRise, 0.0));
    vec3 ambient = toLinear(mix(SHADOW_COLOR, HAZE_COLOR, 0.5 * openness));
    float nearSun = exp(-2.2 * distance(p, sun));
    vec3 light = ambient + sunlightThrough(depth) * (0.55 + 2.6 * nearSun);

    float remoteness = 1.0 - bankNearness(bank);
    return vec4(mix(light, sky, 0.7 * remoteness * remoteness), smoothstep(0.0, 0.04, density));
}

vec3 addBanks(vec3 background, vec2 p, vec2 sun, vec3 sky) {
    // Noise is the whole cost, so skip the banks that lie too low and stop at the first solid one.
    int bank = BANK_COUNT - 1;
    while (bank >= 0 && toBankSpace(p, bank).y > 0.75 * PUFFINESS) {
        bank--;
    }
    vec3 light = vec3(0.0);
    float transparency = 1.0;
    while (bank >= 0 && transparency > 0.0) {
        vec4 cloud = shadeBank(p, sun, sky, bank);
        light += transparency * cloud.a * cloud.rgb;
        transparency *= 1.0 - cloud.a;
        bank--;
    }
    return light + transparency * background;
}

void main() {
    vec2 horizon = vec2(0.5, 0.4) * u_resolution;
    vec2 p = (gl_FragCoord.xy - horizon) / u_resolution.y;
    // With the pointer at the centre, the sun sits low and to the right.
    vec2 sun = (u_mouse + vec2(0.15, -0.02) * u_resolution - horizon) / u_resolution.y;

    vec3 sky = skyLight(p, sun);
    float sunDisc = 1.0 - smoothstep(0.014, 0.028, distance(p, sun));
    vec3 light = sky + 4.0 * toLinear(SUN_COLOR) * sunDisc;
    light = addHighClouds(light, p, sun);
    light = addBanks(light, p, sun, sky);

    // Dither hides banding in the sky.
    float dither = float(hash(ivec2(gl_FragCoord.xy)) >> 24u) / 255.0 - 0.5;
    fragColor = vec4(toDisplay(light) + dither / 255.0, 1.0);
}
