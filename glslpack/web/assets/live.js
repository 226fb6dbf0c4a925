// The page of `glslpack serve`: it asks the server for each shader, and hears of each change.
import { byId, pageData, toast } from "glslpack/dom.js";
import { notice, showDiagnostics } from "glslpack/overlay.js";
import { offerSaving } from "glslpack/saving.js";
import { Viewer } from "glslpack/viewer.js";

const RETRY_MS = 1000;

const viewer = new Viewer(async () => {
  const isLoaded = await load();
  byId("command").classList.toggle("outdated", !isLoaded);
  return isLoaded;
});
let project = null;
let events = null;

// Sends the current entry and its tuned values to one of the routes of server.py.
function post(route, more = {}) {
  const entry = viewer.entries.current;
  const changes = viewer.tuning.changes(entry).map(asOverride);
  const body = JSON.stringify({ entry, changes, geometry: viewer.tuning.geometryOf(entry), ...more });
  return fetch(route, { method: "POST", body, headers: { "X-Key": project.key } });
}

async function load() {
  const entry = viewer.entries.current;
  if (project.diagnostics.length) {
    showDiagnostics(project.diagnostics);
    return false;
  }
  let response, view;
  try {
    response = await post("shader");
    view = response.ok ? await response.json() : null;
  } catch {
    showConnection(false);
    return false;
  }
  // If the entry is gone, the server is about to send a new state of the project.
  if (entry !== viewer.entries.current || response.status === 404) return false;
  if (!view) {
    showDiagnostics([notice("the server failed", "its terminal says why")]);
    return false;
  }
  await viewer.present(view);
  const isSound = byId("overlay").hidden;
  // While there are errors, tuned values stay: a typo on a constant's line is not an edit of it.
  if (isSound && entry === viewer.entries.current) viewer.tuning.forgetEdited(entry, viewer.panel.controls);
  byId("no-controls").hidden = !viewer.panel.isEmpty || !isSound;
  byId("command").textContent = view.command;
  byId("build").hidden = !view.command;
  return true;
}

function asOverride({ name, place, type, scalar, base, value }) {
  const literal = (number) => {
    if (scalar === "bool") return String(Boolean(number));
    return scalar === "float" && /^-?\d+$/.test(number) ? `${number}.0` : String(number);
  };
  return { name, place, type, base, value: scalar ? value.map(literal).join(",") : value };
}

function onProject(state) {
  // Another project has taken the port, and nothing of this one's may pass to it.
  if (state.project !== pageData.project) {
    history.replaceState(null, "", location.pathname);
    return location.reload();
  }
  showConnection(true);
  if (project) followChanges(project.listed, state.listed);
  project = state;
  viewer.entries.list(state.listed, state.first);
  byId("panel").hidden = !state.listed.length;
  if (!state.listed.length) {
    viewer.clear();
    byId("title").textContent = "";
    byId("host").hidden = true;
  }
  viewer.refresh();
}

// An entry was renamed if it is the only one to go as one comes, or if its file has only moved.
function followChanges(before, after) {
  const without = (names, others) => {
    const known = new Set(others);
    return names.filter((name) => !known.has(name));
  };
  const [added, removed] = [without(after, before), without(before, after)];
  const fileOf = (name) => name.split("/").at(-1);
  for (const from of removed) {
    const isOnly = added.length === 1 && removed.length === 1;
    const to = isOnly ? added[0] : added.find((name) => fileOf(name) === fileOf(from));
    if (!to) continue;
    viewer.tuning.copy(from, to);
    viewer.entries.rename(from, to);
  }
  const describe = (verb, names) => names.length && `${verb} ${names.length > 3 ? `${names.length} shaders` : names.join(", ")}`;
  const messages = [describe("Added", added), describe("Removed", removed)].filter(Boolean);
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
  if (!(await viewer.upToDate)) return toast("Nothing was copied: the command is not up to date");
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    toast("Copied the command");
  } catch {
    getSelection().selectAllChildren(byId("command"));
    toast("The browser refused to copy. The command is selected.");
  }
});
offerSaving((request) => post("save", request));
document.addEventListener("visibilitychange", listen);
listen();
