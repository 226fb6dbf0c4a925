"""Small Vulkan shaders."""

RAY_TRACING = "#extension GL_EXT_ray_tracing : require\n"
MESH = "#extension GL_EXT_mesh_shader : require\n"
COLOR = "layout(location = 0) out vec4 color;\n"
PUSH = "layout(push_constant) uniform Push { float time; };\n"


def shader(top="", body="", version="460"):
    """`top` starts on line 2."""
    return f"#version {version}\n{top}void main() {{ {body} }}\n"


EVERY_STAGE = {
    "a.vert": shader("", "gl_Position = vec4(gl_VertexIndex);"),
    "a.frag": shader(COLOR + PUSH, "color = vec4(time);"),
    "b.task": shader(
        MESH + "taskPayloadSharedEXT float size;\n", "size = 2.0; EmitMeshTasksEXT(1, 1, 1);"
    ),
    "b.mesh.glsl": shader(
        MESH + "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n",
        "SetMeshOutputsEXT(3, 1);",
    ),
    "c.rgen": shader(
        RAY_TRACING + "layout(binding = 0) uniform accelerationStructureEXT scene;\n"
        "layout(location = 0) rayPayloadEXT vec3 hit;\n",
        "hit = vec3(0); traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0.0, vec3(1), 9.0, 0);",
    ),
    "c.rchit": shader(
        RAY_TRACING + "struct Hit { vec3 tint; float spare; };\n"
        "layout(location = 0) rayPayloadInEXT Hit hit;\nhitAttributeEXT vec2 unread;\n",
        "hit.tint = vec3(1.0);",
    ),
    "c.rahit": shader(RAY_TRACING, "ignoreIntersectionEXT;"),
    "c.rmiss": shader(RAY_TRACING + "rayPayloadInEXT vec3 hit;\n", "hit = vec3(1.0);"),
    "c.rint": shader(
        RAY_TRACING + "hitAttributeEXT vec2 at;\n", "at = vec2(1); reportIntersectionEXT(1.0, 0);"
    ),
    "c.rcall": shader(RAY_TRACING + "callableDataInEXT float data;\n", "data = 1.0;"),
}
