#version 300 es
// Raises mountains on a sphere, and spins it.
#include "planet_height.glsl"

in vec3 a_normal;

uniform mat4 u_viewProjectionMatrix;
uniform float u_time;

out vec3 v_direction;
out vec3 v_world;
flat out mat3 v_spin;

void main() {
    float turn = 0.1 * u_time;
    v_spin = mat3(cos(turn), 0.0, -sin(turn), 0.0, 1.0, 0.0, sin(turn), 0.0, cos(turn));
    v_direction = a_normal;
    v_world = v_spin * a_normal * radius(altitude(a_normal));
    gl_Position = u_viewProjectionMatrix * vec4(v_world, 1.0);
}
