// The static gallery: its shaders are in the page.
import { byId, pageData } from "glslpack/dom.js";
import { notice, showDiagnostics } from "glslpack/overlay.js";
import { Viewer } from "glslpack/viewer.js";

const { shaders } = pageData;
const viewer = new Viewer(refresh);

async function refresh() {
  await viewer.present({ shader: shaders.find(({ name }) => name === viewer.entries.current) });
  byId("panel").hidden = viewer.panel.isEmpty;
}

viewer.entries.list(shaders.map(({ name }) => name), shaders.find((each) => !each.problem)?.name);
if (shaders.length) refresh();
else showDiagnostics([notice("there are no shaders in this gallery")]);
