#version 450
#include "gamma.glsl"

layout(push_constant) uniform Look { float exposure; } look;
layout(location = 0) in vec3 tint;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(encodeGamma(tint * look.exposure), 1.0);
}
