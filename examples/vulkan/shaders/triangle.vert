#version 450

layout(location = 0) out vec3 tint;

const vec2 CORNERS[3] = vec2[](vec2(0.0, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5));

void main() {
    tint = mat3(1.0)[gl_VertexIndex];
    gl_Position = vec4(CORNERS[gl_VertexIndex], 0.0, 1.0);
}
