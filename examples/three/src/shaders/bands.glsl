const float BANDS = 14.0;
const float SWIRL = 0.06;

float bands(vec3 p, float time) {
    float latitude = p.y + SWIRL * sin(7.0 * p.x + time);
    return 0.5 + 0.5 * sin(BANDS * latitude);
}
