// What the live page and the static gallery share: entries, canvas, controls and keys.
import { Display } from "glslpack/display.js";
import { byId, element, pageData, toast } from "glslpack/dom.js";
import { Entries } from "glslpack/entries.js";
import { loadFiles } from "glslpack/loading.js";
import { notice, readLog, showDiagnostics } from "glslpack/overlay.js";
import { Panel } from "glslpack/panel.js";
import { CompileError } from "glslpack/program.js";
import { Tuning } from "glslpack/tuning.js";

export class Viewer {
  tuning = new Tuning();
  // Resolves once the page has caught up with the controls, to whether it could.
  upToDate = Promise.resolve(false);
  #drawn = null;
  #load;
  #isLoading = false;
  #isOutdated = false;

  // `load` presents the current entry anew, and resolves to whether it could.
  constructor(load) {
    const refresh = () => this.refresh();
    this.#load = load;
    this.entries = new Entries(refresh);
    this.display = new Display(refresh);
    this.panel = new Panel(this.tuning, (control) => {
      this.#sendUniforms();
      if (!this.#drawn?.uniforms.some(({ name }) => name === control?.name)) refresh();
    });
    byId("geometry").append(...pageData.geometries.map((name) => element("option", {}, name)));
    byId("geometry").addEventListener("change", () => {
      this.tuning.setGeometry(this.entries.current, byId("geometry").value);
      refresh();
    });
    byId("restart").addEventListener("click", () => this.display.restart());
    byId("step").addEventListener("click", () => this.display.step());
    byId("save").addEventListener("click", () => this.#savePicture());
    addEventListener("keydown", (event) => this.#onKey(event));
    releaseFocusAfterClicks();
  }

  // One load at a time: however fast a slider moves, only its latest value waits.
  refresh() {
    this.#isOutdated = true;
    if (!this.#isLoading) this.upToDate = this.#catchUp();
  }

  async #catchUp() {
    this.#isLoading = true;
    try {
      let isLoaded = false;
      while (this.#isOutdated) {
        this.#isOutdated = false;
        isLoaded = await this.#load();
      }
      return isLoaded;
    } finally {
      this.#isLoading = false;
    }
  }

  // A view holds a `shader` from descriptions.py. The server adds the other fields.
  async present(view) {
    const { shader, file = shader.name, constants = [], diagnostics = [] } = view;
    const isBroken = diagnostics.some((report) => report.severity === "error");
    const faults = isBroken ? [] : await this.#draw(view);
    // An error shows over the last good picture, but never over another entry's.
    if (this.#drawn?.name !== shader.name || (shader.problem && !isBroken)) this.clear();
    document.title = `${shader.name} · glslpack`;
    byId("title").textContent = file;
    byId("host").textContent = shader.host;
    byId("host").hidden = !shader.host;
    byId("geometry").value = this.tuning.geometryOf(shader.name) ?? this.#drawn?.shownGeometry ?? "";
    showDiagnostics([...diagnostics, ...faults]);
    const uniforms = { title: "Uniforms", controls: this.#drawn?.uniforms ?? [] };
    this.panel.show(shader.name, [uniforms, ...constants]);
    this.#sendUniforms();
  }

  clear() {
    this.#drawn = null;
    this.display.clear();
  }

  // Draws a view. If that fails, it returns the diagnostics that say why.
  async #draw({ shader, passOrigins }) {
    if (shader.problem) return [notice(shader.problem.message, shader.problem.help)];
    try {
      this.display.show(shader, await loadFiles(shader));
      this.#drawn = shader;
      return [];
    } catch (error) {
      return error instanceof CompileError ? readLog(error, shader, passOrigins) : [notice(error.message)];
    }
  }

  async #savePicture() {
    if (await this.upToDate) this.display.save();
    else toast("Nothing was saved: the picture is not up to date");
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
      r: () => this.display.restart(),
      ".": () => this.display.step(),
      s: () => this.#savePicture(),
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

// After a use of the mouse, Space should pause, and not press the same thing again.
function releaseFocusAfterClicks() {
  let usesPointer = false;
  addEventListener("pointerdown", () => (usesPointer = true), true);
  addEventListener("keydown", () => (usesPointer = false), true);
  const release = (selector) => (event) => usesPointer && event.target.closest(selector)?.blur();
  addEventListener("click", release("button, summary, [type=checkbox]"), true);
  addEventListener("change", release("select, [type=color]"), true);
}

// Whether the element with the focus has its own use for a key.
function ownsKey(target, key) {
  if (byId("saving").open || target.matches("select, [type=text], [type=number], [type=search]")) return true;
  if (key === " ") return target.matches("button, summary, [type=checkbox], [type=color]");
  return key.startsWith("arrow") && target.matches("input, pre");
}
