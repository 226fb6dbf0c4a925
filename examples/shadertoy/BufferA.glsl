// iChannel0 is Buffer A: the previous frame.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    float head = 1.0 - smoothstep(0.0, 0.08, distance(p, comet(iTime)));
    float trail = FADE * texture(iChannel0, fragCoord / iResolution.xy).r;
    fragColor = vec4(max(head, trail));
}
