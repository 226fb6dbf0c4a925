let ripples;

function preload() {
  ripples = loadShader("ripples.vert", "ripples.frag");
}

function setup() {
  createCanvas(400, 400, WEBGL);
  noStroke();
}

function draw() {
  shader(ripples);
  ripples.setUniform("uTime", millis() / 1000);
  ripples.setUniform("uInk", [0.9, 0.3, 0.4]);
  rect(0, 0, width, height);
}
