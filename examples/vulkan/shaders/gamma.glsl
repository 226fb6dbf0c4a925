const float GAMMA = 2.2;

vec3 encodeGamma(vec3 linear) {
    return pow(max(linear, 0.0), vec3(1.0 / GAMMA));
}
