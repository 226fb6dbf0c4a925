// Shows errors and notices over the picture, and warnings beside it.
import { byId, element } from "glslpack/dom.js";
import { passesOf } from "glslpack/loading.js";

const MOST_SHOWN = 20;

export function showDiagnostics(diagnostics) {
  const warnings = diagnostics.filter((report) => report.severity === "warning");
  const others = diagnostics.filter((report) => report.severity !== "warning");
  const summary = `${warnings.length} ${warnings.length === 1 ? "warning" : "warnings"}`;
  byId("warnings").hidden = !warnings.length;
  byId("warnings").firstElementChild.textContent = summary;
  byId("warnings").lastElementChild.replaceChildren(...cards(warnings));
  byId("overlay").hidden = !others.length;
  byId("overlay").replaceChildren(...cards(others));
}

export const sentence = (text) => text.replace(/^(?!glslpack|\S*[./_]\w)./, (first) => first.toUpperCase()) + ".";

// Something that the page has to say, in the shape of a diagnostic.
export function notice(message, help) {
  return { severity: "notice", message: sentence(message), notes: help ? [sentence(help)] : [] };
}

// A CompileError as diagnostics. `passOrigins` has the [file, line] of each line, by pass and stage.
export function readLog({ message: log, pass, stage }, shader, passOrigins) {
  const lines = passesOf(shader)[pass][stage ? "fragment" : "vertex"].split("\n");
  const origins = passOrigins?.[pass][stage];
  const base = { severity: "error", code: "browser", notes: ["the browser refuses this shader"] };
  const found = [...log.matchAll(/^ERROR: \d+:(\d+): (.*)/gm)].map(([, number, message]) => {
    const [file, line] = origins?.[number - 1] ?? [shader.name, Number(number)];
    return { ...base, message, file, line, excerpt: [[line, lines[number - 1] ?? ""]] };
  });
  return found.length ? found : [{ ...base, message: log, file: shader.name }];
}

function cards(diagnostics) {
  const more = diagnostics.length - MOST_SHOWN;
  const rest = more > 0 ? [notice(`and ${more} more`, "glslpack check lists them")] : [];
  return [...diagnostics.slice(0, MOST_SHOWN), ...rest].map(card);
}

function card(diagnostic) {
  const { severity, code, message, file, line, column, excerpt, notes } = diagnostic;
  const place = [file, line, column].filter(Boolean).join(":") || severity;
  const codeLabel = element("span", { class: "code" }, code);
  return element(
    "article",
    { class: `card ${severity}` },
    code && element("p", { class: "place" }, element("span", {}, place), codeLabel),
    element("h3", {}, message),
    excerpt?.length && element("pre", {}, ...excerpt.map((row) => sourceLine(row, diagnostic))),
    ...notes.map((note) => element("p", { class: "remark" }, note)),
  );
}

function sourceLine([number, text], { line, column, length }) {
  const isAtFault = number === line;
  let parts = [text];
  if (isAtFault && column) {
    // Columns count code points, and strings here count UTF-16 units.
    const cut = (start, end) => [...text].slice(start, end).join("");
    const [start, end] = [column - 1, column - 1 + length];
    parts = [cut(0, start), element("mark", {}, cut(start, end)), cut(end)];
  }
  const attributes = { class: isAtFault ? "line at-fault" : "line", "data-number": number };
  return element("span", attributes, element("span", {}, ...parts));
}
