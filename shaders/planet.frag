#version 300 es
// A planet with seas, mountains and clouds, on the mesh of planet.vert.
precision highp float;
precision highp int;

#include "planet_height.glsl"

const vec3 SUN = vec3(-0.35, 0.45, 0.82); // Towards the light
const float CLOUD_COVER = 0.45; // From clear to overcast

uniform float u_time;
uniform vec3 u_camera;

in vec3 v_direction;
in vec3 v_world;
flat in mat3 v_spin;

out vec4 color;

vec3 ground(float height, float latitude) {
    vec3 sea = mix(vec3(0.004, 0.03, 0.12), vec3(0.02, 0.25, 0.33), exp(22.0 * min(height, 0.0)));
    vec3 land = mix(vec3(0.5, 0.42, 0.24), vec3(0.06, 0.17, 0.04), smoothstep(0.0, 0.03, height));
    land = mix(land, vec3(0.25, 0.18, 0.11), smoothstep(0.06, 0.18, height));
    vec3 surface = mix(sea, land, smoothstep(-0.002, 0.002, height));
    float cold = height + 0.36 * pow(abs(latitude), 6.0);
    return mix(surface, vec3(0.85, 0.88, 0.92), smoothstep(0.24, 0.28, cold));
}

// The mesh is too coarse for the slopes, so they come from two more samples.
vec3 surfaceNormal(vec3 up, float height) {
    const float STEP = 0.004;
    vec3 east = normalize(cross(vec3(0.001, 1.0, 0.0), up));
    vec3 north = cross(up, east);
    vec2 rise = vec2(radius(altitude(up + STEP * east)), radius(altitude(up + STEP * north)));
    vec2 slope = 2.0 * (rise - radius(height)) / STEP;
    return normalize(up - slope.x * east - slope.y * north);
}

void main() {
    vec3 up = normalize(v_direction);
    vec3 zenith = v_spin * up;
    vec3 sun = normalize(SUN);
    vec3 eye = normalize(u_camera - v_world);
    float height = altitude(up);
    float day = smoothstep(-0.15, 0.35, dot(zenith, sun));

    vec3 normal = v_spin * surfaceNormal(up, height);
    vec3 light = ground(height, up.y) * (0.03 + 1.5 * day * max(dot(normal, sun), 0.0));
    float glint = pow(max(dot(zenith, normalize(sun + eye)), 0.0), 90.0);
    light += vec3(0.5, 0.42, 0.3) * glint * step(height, 0.0);

    vec3 wind = vec3(2.2, 4.5, 2.2) * up + 0.02 * u_time + 11.0;
    float cloud = solidFbm(wind + 1.5 * solidFbm(wind + 5.0)) + 0.5 * (CLOUD_COVER - 0.5);
    light = mix(light, vec3(0.02 + 0.95 * day), 0.9 * smoothstep(0.0, 0.25, cloud));

    float haze = pow(1.0 - max(dot(zenith, eye), 0.0), 2.5);
    light = mix(light, vec3(0.2, 0.45, 1.0) * (0.06 + day), 0.8 * haze);
    color = vec4(pow(light, vec3(1.0 / 2.2)), 1.0);
}
