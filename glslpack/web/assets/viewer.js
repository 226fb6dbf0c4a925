// What the live page and the static gallery share: entries, canvas, controls and keys.
import { Display } from "glslpack/display.js";
import { byId, pageData } from "glslpack/dom.js";
import { Entries } from "glslpack/entries.js";
import { notice, readLog, showDiagnostics } from "glslpack/overlay.js";
import { Panel } from "glslpack/panel.js";
import { Refusal } from "glslpack/program.js";
import { loadPictures } from "glslpack/textures.js";
import { Tuning } from "glslpack/tuning.js";

export class Viewer {
  tuning = new Tuning();
  #view = null;
  #drawn = null;

  // `refresh` is called when the current entry has to be presented anew.
  constructor(refresh) {
    this.entries = new Entries(refresh);
    this.display = new Display(refresh);
    this.panel = new Panel(this.tuning, (control) => {
      this.#sendUniforms();
      if (!this.#drawn?.uniforms.some(({ name }) => name === control?.name)) refresh();
    });
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  // A view holds a `shader` from page.py. The server adds the other fields.
  async present(view) {
    const { shader, file = shader.name, constants = [], diagnostics = [] } = (this.#view = view);
    const isBroken = diagnostics.some((each) => each.severity === "error");
    const faults = isBroken ? [] : await this.#draw(view);
    if (view !== this.#view) return;
    // An error shows over the last good picture, but never over another entry's.
    if (this.#drawn?.name !== shader.name || (shader.problem && !isBroken)) this.clear();
    document.title = `${shader.name} · glslpack`;
    byId("title").textContent = file;
    byId("host").textContent = shader.host;
    byId("host").hidden = false;
    showDiagnostics([...diagnostics, ...faults]);
    const uniforms = { title: "Uniforms", controls: this.#drawn?.uniforms ?? [] };
    this.panel.show(shader.name, [uniforms, ...constants]);
    this.#sendUniforms();
  }

  clear() {
    this.#drawn = null;
    this.display.clear();
  }

  // Returns the diagnostics that say why it could not.
  async #draw(view) {
    const { shader, origins, textures = {} } = view;
    if (shader.problem) return [notice(shader.problem.message, shader.problem.help)];
    const urls = new Map(Object.entries(textures));
    const urlOf = (name, index) =>
      urls.get(`${name}[${index}]`) ?? urls.get(name) ?? pageData.testPicture;
    try {
      const pictures = await loadPictures(shader, urlOf);
      if (view === this.#view) {
        this.display.show(shader, pictures);
        this.#drawn = shader;
      }
      return [];
    } catch (error) {
      return error instanceof Refusal ? readLog(error.message, shader, origins) : [notice(error.message)];
    }
  }

  #sendUniforms() {
    const { name: entry, uniforms = [] } = this.#drawn ?? {};
    const pairs = uniforms.map((control) => [control.name, this.tuning.valueOf(entry, control)]);
    this.display.setUniforms(new Map(pairs));
  }

  #onKey(event) {
    const key = event.key.toLowerCase();
    const action = {
      " ": () => this.display.clock.toggle(),
      r: () => this.display.clock.seek(0),
      s: () => this.display.save(),
      arrowleft: () => this.entries.step(-1),
      p: () => this.entries.step(-1),
      arrowright: () => this.entries.step(1),
      n: () => this.entries.step(1),
    }[key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || ownsKey(event.target, key)) return;
    event.preventDefault();
    action();
  }
}

// Whether the element with the focus has its own use for a key.
function ownsKey(target, key) {
  if (target.matches("select, [type=text], [type=number], [type=search]")) return true;
  if (key === " ") return target.matches("button, summary, [type=checkbox], [type=color]");
  return key.startsWith("arrow") && target.matches("input, pre");
}
