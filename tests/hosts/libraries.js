// Draws a program with each real library. A result is the pixels, or a refusal as text.

const SIZE = 16;

let refusal = null;

// Each library has its own way to report a program that failed, or none.
const { linkProgram } = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.linkProgram = function (program) {
  linkProgram.call(this, program);
  if (this.getProgramParameter(program, this.LINK_STATUS)) return;
  const logs = this.getAttachedShaders(program).map((shader) => this.getShaderInfoLog(shader));
  refusal = `refused: ${this.getProgramInfoLog(program)} ${logs.join("")}`;
};

function pixelsOf(gl) {
  const pixels = new Uint8Array(SIZE * SIZE * 4);
  gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return [...pixels];
}

let threeRenderer;

async function withThree(draw) {
  const THREE = await import("three");
  const renderer = (threeRenderer ??= new THREE.WebGLRenderer({ preserveDrawingBuffer: true }));
  renderer.setSize(SIZE, SIZE);
  const camera = new THREE.PerspectiveCamera(90);
  camera.position.z = 2;
  const show = (material) => {
    const mesh = new THREE.Mesh(new THREE.PlaneGeometry(4, 4), material);
    renderer.render(new THREE.Scene().add(mesh, new THREE.AmbientLight(0xffffff, 2)), camera);
  };
  await draw({ THREE, renderer, camera, show });
  return pixelsOf(renderer.getContext());
}

const material =
  (kind, settings) =>
  ({ vert, frag }) =>
    withThree(({ THREE, show }) =>
      show(new THREE[kind]({ vertexShader: vert, fragmentShader: frag, ...settings })),
    );

let pixiRenderer;

async function withP5(make) {
  await import("/p5-v1/lib/p5.min.js");
  return new Promise((resolve) => {
    const sketch = new window.p5((p) => {
      p.setup = () => {
        p.pixelDensity(1);
        p.createCanvas(SIZE, SIZE, p.WEBGL);
        p.background(40, 80, 120);
        try {
          make(p);
          p.loadPixels();
          resolve([...p.pixels]);
        } catch (error) {
          resolve(String(error));
        }
        setTimeout(() => sketch.remove());
      };
    });
  });
}

const libraries = {
  three: material("ShaderMaterial"),
  "three-raw": material("RawShaderMaterial"),
  "three-raw-glsl3": material("RawShaderMaterial", { glslVersion: "300 es" }),

  "three-csm": ({ vert, frag }) =>
    withThree(async ({ THREE, show }) => {
      const { default: Material } = await import(
        "/three-custom-shader-material/vanilla/three-custom-shader-material.es.js"
      );
      const patch = { "#include <dithering_fragment>": "gl_FragColor.b = GLOW;" };
      show(
        new Material({
          baseMaterial: THREE.MeshStandardMaterial,
          vertexShader: vert,
          fragmentShader: frag,
          patchMap: { csm_Glow: patch },
        }),
      );
    }),

  "three-gpgpu": ({ frag }) =>
    withThree(async ({ renderer }) => {
      const addon = await import("/three/examples/jsm/misc/GPUComputationRenderer.js");
      const computation = new addon.GPUComputationRenderer(SIZE, SIZE, renderer);
      computation.doRenderTarget(computation.createShaderMaterial(frag), null);
    }),

  postprocessing: ({ vert, frag }) =>
    withThree(async ({ THREE, renderer, camera }) => {
      const post = await import("/postprocessing/build/index.js");
      const uniforms = new Map([["active", new THREE.Uniform(true)]]);
      const attributes = post.EffectAttribute.DEPTH;
      const effect = new post.Effect("test", frag, { vertexShader: vert, uniforms, attributes });
      const composer = new post.EffectComposer(renderer);
      composer.addPass(new post.RenderPass(new THREE.Scene(), camera));
      composer.addPass(new post.EffectPass(camera, effect));
      composer.render(0);
    }),

  async pixi({ vert, frag }) {
    const PIXI = await import("/pixi.js/dist/pixi.min.mjs");
    const options = { width: SIZE, height: SIZE, preference: "webgl" };
    const renderer = (pixiRenderer ??= await PIXI.autoDetectRenderer(options));
    const shader = PIXI.Shader.from({ gl: { vertex: vert, fragment: frag } });
    const geometry = new PIXI.Geometry({ attributes: { aPosition: [-1, -1, 3, -1, -1, 3] } });
    renderer.render(new PIXI.Mesh({ geometry, shader }));
    return pixelsOf(renderer.gl);
  },

  p5: ({ frag }) => withP5((p) => p.filter(p.createFilterShader(frag))),

  "p5-shader": ({ vert, frag }) =>
    withP5((p) => {
      p.noStroke();
      p.shader(p.createShader(vert, frag));
      p.rect(0, 0, SIZE, SIZE);
    }),
};

export async function draw(host, stages) {
  refusal = null;
  const pixels = await libraries[host](stages);
  return refusal ?? pixels;
}
