"""The live page and the gallery start from the values and pictures of the application's code."""

import io

from PIL import Image

CODE = """import * as THREE from "three";
import vertexShader from "./shaders/a.vert";
import fragmentShader from "./shaders/a.frag";
const map = new THREE.TextureLoader().load("a.png");
map.colorSpace = THREE.SRGBColorSpace;
map.flipY = false;
const uniforms = { map: { value: map }, gain: { value: 0.25 } };
new THREE.ShaderMaterial({ vertexShader, fragmentShader, uniforms });
"""
SHADERS = {
    "a.vert": "varying vec2 vUv; void main() { vUv = uv; gl_Position = vec4(position, 1.0); }",
    "a.frag": "varying vec2 vUv; uniform sampler2D map; uniform float gain;\n"
    "void main() { gl_FragColor = vec4(gain, texture2D(map, vUv).gb, 1.0); }",
}
LINEAR_GREY = 0.216


def png(bottom):
    picture, file = Image.new("RGB", (6, 6)), io.BytesIO()
    picture.paste(bottom, (0, 3, 6, 6))
    picture.save(file, "PNG")
    return file.getvalue()


def test_the_live_page_follows_the_code_and_its_pictures(project, serve, visit):
    project.write({f"shaders/{name}": text for name, text in SHADERS.items()})
    project.write({"main.js": CODE, "a.png": png((0, 128, 255))})
    tab = visit(serve("shaders").url)
    tab.expect_colour(0.25, LINEAR_GREY, 1)
    tab.enter("gain", "0.5")
    tab.expect_colour(0.5, LINEAR_GREY, 1)
    tab.button("Reset all").click()
    tab.expect_colour(0.25, LINEAR_GREY, 1)
    project.write({"main.js": CODE.replace("0.25", "0.75")})
    tab.expect_colour(0.75, LINEAR_GREY, 1)
    project.write({"a.png": png((0, 255, 0))})
    tab.expect_colour(0.75, 1, 0)


def test_the_gallery(project, gallery):
    project.write({"main.js": CODE, "a.png": png((0, 128, 255))})
    gallery(SHADERS).expect_colour(0.25, LINEAR_GREY, 1)
