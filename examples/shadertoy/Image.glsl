// iChannel0 is Buffer A.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float heat = texture(iChannel0, fragCoord / iResolution.xy).r;
    fragColor = vec4(heat * vec3(1.6, 0.9, 0.4), 1.0);
}
