// The relief of planet.vert and planet.frag.
#include "noise.glsl"
#include "fbm.glsl"

const float SEA_LEVEL = 0.02; // How much of the land is flooded
const float RELIEF = 0.16; // Height of the mountains, in radii

// Three planes of noise add up to a field that has no seam on a sphere.
float solidFbm(vec3 p) {
    vec3 skew = 0.4 * p;
    return 0.6 * (fbm(p.xy + skew.z) + fbm(p.yz + skew.x + 7.3) + fbm(p.zx + skew.y - 4.1));
}

// Above the sea, or below it if negative.
float altitude(vec3 direction) {
    return solidFbm(1.5 * direction) - SEA_LEVEL;
}

float radius(float altitude) {
    return 1.15 + RELIEF * max(altitude, 0.0);
}
