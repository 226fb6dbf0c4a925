// The orbit camera, and the matrices that it gives a pass: those of render/camera.py.
import { pageData } from "glslpack/dom.js";

const FIELD_OF_VIEW = 45;
const [NEAR, FAR] = [0.1, 100];
const WHEEL_STEP = 100;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const radians = (degrees) => (degrees * Math.PI) / 180;

export class Camera {
  // Whether a mesh is shown. Otherwise the wheel and the pointer are left alone.
  isUsed = false;
  #place = pageData.camera;

  constructor(surface, onChange) {
    const move = (place) => {
      if (!this.isUsed) return;
      this.#place = place;
      onChange();
    };
    let last = null;
    surface.addEventListener("pointerdown", (event) => (last = event));
    surface.addEventListener("pointermove", (event) => {
      if (!last || event.target === surface || !(event.buttons & 1) || !event.isPrimary) return;
      const degrees = 180 / event.target.clientHeight;
      const [azimuth, elevation, distance] = this.#place;
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      last = event;
      move([azimuth - degrees * right, clamp(elevation + degrees * down, -90, 90), distance]);
    });
    addEventListener("pointerup", () => (last = null));
    surface.addEventListener("dblclick", () => move(pageData.camera));
    const zoom = (event) => {
      if (this.isUsed) event.preventDefault();
      const steps = event.deltaMode ? Math.sign(event.deltaY) : event.deltaY / WHEEL_STEP;
      move(this.#place.with(2, clamp(this.#place[2] / 0.9 ** steps, 2 * NEAR, FAR / 2)));
    };
    surface.addEventListener("wheel", zoom, { passive: false });
  }

  // The matrices, column by column, and the camera's position. A flat geometry fills the canvas.
  feeds({ mesh, hasCamera, yDown }, aspect) {
    const flip = yDown ? -1 : 1;
    const model = mesh.geometry === "unit_quad" ? affine(2, -1, -1) : affine();
    const { rotation, view, projection, position } = hasCamera ? this.#perspective(flip, aspect) : flat(flip);
    const modelView = product(view, model);
    return {
      camera_position: position,
      model,
      view,
      projection,
      model_view: modelView,
      view_projection: product(projection, view),
      model_view_projection: product(projection, modelView),
      normal_matrix: rotation,
    };
  }

  #perspective(flip, aspect) {
    const { sin, cos } = Math;
    const [azimuth, elevation, distance] = this.#place;
    const [turn, tilt] = [radians(azimuth), radians(flip * elevation)];
    const right = [cos(turn), 0, -sin(turn)];
    const up = [-sin(tilt) * sin(turn), cos(tilt), -sin(tilt) * cos(turn)];
    const back = [cos(tilt) * sin(turn), sin(tilt), cos(tilt) * cos(turn)];
    const rotation = [...[0, 1, 2].flatMap((axis) => [right[axis], up[axis], back[axis], 0]), 0, 0, 0, 1];
    const [zoom, depth] = [1 / Math.tan(radians(FIELD_OF_VIEW / 2)), NEAR - FAR];
    const projection = [
      [zoom / aspect, 0, 0, 0],
      [0, flip * zoom, 0, 0],
      [0, 0, (FAR + NEAR) / depth, -1],
      [0, 0, (2 * FAR * NEAR) / depth, 0],
    ].flat();
    const view = product(affine(1, 0, 0, -distance), rotation);
    return { rotation, view, projection, position: back.map((part) => distance * part) };
  }
}

function flat(flip) {
  const projection = affine().with(5, flip).with(10, -1);
  return { rotation: affine(), view: affine(), projection, position: [0, 0, 1] };
}

// Scales x and y, and then moves.
function affine(scale = 1, x = 0, y = 0, z = 0) {
  return [scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, 1, 0, x, y, z, 1];
}

function product(left, right) {
  return left.map((_, index) => {
    const [column, row] = [Math.floor(index / 4), index % 4];
    return [0, 1, 2, 3].reduce((sum, k) => sum + left[4 * k + row] * right[4 * column + k], 0);
  });
}
