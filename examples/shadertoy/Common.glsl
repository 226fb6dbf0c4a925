const float FADE = 0.98;

vec2 comet(float time) {
    return vec2(0.5 * cos(4.0 * time), 0.3 * sin(6.0 * time));
}
