// The dialog that shows what Save would change, and then has the server do it.
import { byId, element, toast } from "glslpack/dom.js";
import { sentence } from "glslpack/overlay.js";

// `ask` posts {to, agreed} with the current entry and values, and gives the response.
export function offerSaving(ask) {
  const dialog = byId("saving");
  let plan = null;
  let turn = 0;

  async function send(agreed) {
    const own = ++turn;
    const to = byId("to-config").checked ? "config" : "source";
    let answer = null;
    byId("write").disabled = true;
    try {
      answer = await (await ask({ to, agreed })).json();
    } catch {
      answer = { message: "the server has stopped, so nothing was saved", help: "run glslpack serve again" };
    }
    if (own !== turn) return;
    if (!(agreed && answer.files)) return show((plan = answer));
    dialog.close();
    toast(`Saved ${answer.files.map(({ name }) => name).join(", ")}`);
  }

  byId("keep").addEventListener("click", () => {
    byId("changes").replaceChildren();
    dialog.showModal();
    send(null);
  });
  dialog.addEventListener("change", () => send(null));
  byId("write").addEventListener("click", () => send(plan.digest));
  byId("cancel").addEventListener("click", () => dialog.close());
}

function show({ files = [], notes = [], message, help }) {
  const refusal = [message, help].filter(Boolean).map(sentence).join(" ");
  const remarks = files.length || notes.length || refusal ? notes : ["No constant is changed, so there is nothing to save."];
  byId("changes").replaceChildren(
    ...(refusal ? [element("p", { class: "refusal" }, refusal)] : []),
    ...files.flatMap(({ name, lines }) => [element("h3", {}, name), element("pre", {}, ...lines.map(changedLine))]),
    ...remarks.map((note) => element("p", { class: "remark" }, note)),
  );
  byId("write").disabled = !files.length;
}

function changedLine([sign, number, text]) {
  const attributes = { class: sign === "+" ? "line added" : "line removed", "data-number": `${number} ${sign}` };
  return element("span", attributes, element("span", {}, text));
}
