// The static gallery: its shaders are in the page.
import { byId, pageData } from "glslpack/dom.js";
import { notice, showDiagnostics } from "glslpack/overlay.js";
import { Viewer } from "glslpack/viewer.js";

const { shaders } = pageData;
const viewer = new Viewer(refresh);

async function refresh() {
  const { name, alternatives, ...usual } = shaders.find((entry) => entry.name === viewer.entries.current);
  const shader = { ...(alternatives?.[viewer.tuning.geometryOf(name)] ?? usual), name };
  await viewer.present({ shader });
  byId("geometry").hidden = !alternatives;
  byId("panel").hidden = viewer.panel.isEmpty;
  return true;
}

const pictures = shaders.filter((entry) => !entry.problem);
const first = pictures.find((entry) => !entry.isBuffer) ?? pictures[0];
viewer.entries.list(shaders.map(({ name }) => name), first?.name);
if (shaders.length) viewer.refresh();
else showDiagnostics([notice("there are no shaders in this gallery")]);
