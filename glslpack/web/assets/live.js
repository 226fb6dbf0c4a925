// The page of `glslpack serve`: it asks the server for each shader, and hears of each change.
import { byId, toast } from "glslpack/dom.js";
import { notice, showDiagnostics } from "glslpack/overlay.js";
import { Viewer } from "glslpack/viewer.js";

const RETRY_MS = 1000;

const viewer = new Viewer(refresh);
let project = null;
let events = null;
let isAsking = false;
let isOutdated = false;

// One request at a time: however fast a slider moves, only its latest value waits.
async function refresh() {
  isOutdated = true;
  if (isAsking) return;
  isAsking = true;
  try {
    while (isOutdated) {
      isOutdated = false;
      await ask();
    }
  } finally {
    isAsking = false;
  }
}

async function ask() {
  const entry = viewer.entries.current;
  if (project.diagnostics.length) return showDiagnostics(project.diagnostics);
  const changes = viewer.tuning.changes(entry).map(asOverride);
  let response, view;
  try {
    response = await fetch("shader", { method: "POST", body: JSON.stringify({ entry, changes }) });
    view = response.ok ? await response.json() : null;
  } catch {
    return showConnection(false);
  }
  // An entry that is gone is followed by news of the project.
  if (entry !== viewer.entries.current || response.status === 404) return;
  if (!view) return showDiagnostics([notice("the server failed", "its terminal says why")]);
  await viewer.present(view);
  byId("no-controls").hidden = !viewer.panel.isEmpty || !byId("overlay").hidden;
  byId("command").textContent = view.command;
  byId("build").hidden = false;
}

function asOverride({ name, type, scalar, value }) {
  const literal = (number) => {
    if (scalar === "bool") return String(Boolean(number));
    return scalar === "float" && /^-?\d+$/.test(number) ? `${number}.0` : String(number);
  };
  return { name, type, value: scalar ? value.map(literal).join(",") : value };
}

function onProject(news) {
  showConnection(true);
  if (project) announce(project.entries, news.entries);
  project = news;
  viewer.entries.list(news.entries, news.entries.find((name) => !name.endsWith(".vert")));
  byId("panel").hidden = !news.entries.length;
  if (!news.entries.length) {
    viewer.clear();
    byId("title").textContent = "";
    byId("host").hidden = true;
  }
  refresh();
}

function announce(before, after) {
  const describe = (verb, names, others) => {
    const known = new Set(others);
    const found = names.filter((name) => !known.has(name));
    return found.length ? [`${verb} ${found.length > 3 ? `${found.length} shaders` : found.join(", ")}`] : [];
  };
  const messages = [...describe("Added", after, before), ...describe("Removed", before, after)];
  if (messages.length) toast(messages.join(". "));
}

function showConnection(isLive) {
  const status = byId("connection");
  status.hidden = false;
  status.textContent = isLive ? "Live" : "Server lost";
  status.classList.toggle("lost", !isLive);
  if (isLive) return;
  const help = "run glslpack serve again, and this page will carry on with its time and values";
  showDiagnostics([notice("the server has stopped", help)]);
}

// A browser opens only six connections to a server, so a hidden tab gives its own back.
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource("events");
  events.onmessage = (event) => onProject(JSON.parse(event.data));
  events.onerror = () => {
    events.close();
    showConnection(false);
    setTimeout(listen, RETRY_MS);
  };
}

byId("copy").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    toast("Copied the command");
  } catch {
    getSelection().selectAllChildren(byId("command"));
    toast("The browser refused to copy. The command is selected.");
  }
});
document.addEventListener("visibilitychange", listen);
listen();
