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
