// The page's sections, by the address's fragment.

import { $, api, attempt, busy, cancel, clearMessages, fail, h, progress, quiet, upload } from "./page.js";
import * as check from "./check.js";

const empty = (text) => h("li", { class: "soft" }, text);
const fill = (list, items, otherwise) => list.replaceChildren(...(items.length ? items : [empty(otherwise)]));
const removing = (text, about, path, question) => quiet(text, about, async () => {
  if (question && !confirm(question)) return;
  await api("DELETE", path);
  await route();
});

const sections = {
  async new() {
    const { evidence, default_evidence } = await api("GET", "options");
    const ticked = $("sources").querySelector("input") ? chosenEvidence() : default_evidence;
    const boxes = evidence.map((name) => h("label", {}, h("input", { type: "checkbox", value: name, ...(ticked.includes(name) && { checked: "" }) }), ` ${name}`));
    const none = h("p", { class: "soft" }, "No library yet, so only the reasoning is judged. ", h("a", { href: "#evidence" }, "Add evidence"));
    $("sources").replaceChildren(...(boxes.length ? boxes : [none]));
  },

  check: check.open,

  async past() {
    const items = (await api("GET", "checks")).map(({ id, title, source, created, error }) => h("li", {},
      h("div", {}, h("a", { href: `#check/${id}`, dir: "auto" }, title), h("p", { class: "soft" }, error ?? `${source} · ${new Date(created).toLocaleString()}`)),
      removing("Delete", title, `checks/${id}`, `Delete the check of “${title}”?`)));
    fill($("past").querySelector("ul"), items, "Nothing yet. Every check that you run is kept here.");
  },

  async evidence() {
    const libraries = await api("GET", "libraries");
    $("names").replaceChildren(...libraries.map(({ name }) => h("option", { value: name })));
    const shown = libraries.map(({ name, documents, error }) => {
      const list = h("ul", { class: "list" });
      fill(list, documents.map(({ title, source, date }) => h("li", {},
        h("div", {}, title ?? source, h("p", { class: "soft" }, [source, date].filter(Boolean).join(" · "))),
        removing("Remove", title ?? source, `libraries/${name}/documents?source=${encodeURIComponent(source)}`, `Remove “${title ?? source}” from ${name}?`))), error ?? "It is empty. Add files or a link.");
      return h("div", {}, h("h2", {}, name), list, removing("Delete this library", name, `libraries/${name}`, `Delete the library ${name}?`));
    });
    $("libraries").replaceChildren(...(shown.length ? shown : [h("p", { class: "soft told" }, "No library yet. Give one a name, then add or drop files.")]));
  },

  async corrections() {
    const items = (await api("GET", "corrections")).reverse().map(({ id, quote, kind, label, note }) => h("li", {},
      h("div", {}, h("q", { dir: "auto" }, quote), h("p", { class: "soft" }, `${kind}: ${label?.replaceAll("_", " ") ?? "rejected"}. ${note}`)),
      removing("Undo", quote.slice(0, 60), `corrections/${id}`)));
    fill($("corrections").querySelector("ul"), items, "None yet. Reject or relabel a finding in a check, or mark a missed one.");
  },
};

function reveal(name) {
  for (const each of Object.keys(sections)) $(each).hidden = each !== name;
  for (const link of document.querySelectorAll("nav a")) {
    if ((link.hash.slice(1) || "new") === name) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  document.title = `${$(name).querySelector("h1").textContent} · Rhetograph`;
  $(name).querySelector("h1").focus();
}

async function route() {
  const [given, id] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(sections, given) ? given : "new";
  await sections[name](encodeURIComponent(id));
  reveal(name);
}

async function go(hash) {
  history.replaceState(null, "", hash);
  await route();
}

function watch() {
  if (location.hash !== "#running") history.pushState(null, "", "#running");
  reveal("check");
}

const chosenEvidence = () => [...$("sources").querySelectorAll(":checked")].map((box) => box.value);
const settings = () => ({ sensitivity: $("sensitivity").value, topic: $("topic").value.trim() || null, evidence: chosenEvidence() });
const checkOne = (request) => busy(async (signal) => go(`#check/${(await check.run(request, signal, watch)).id}`));

// One file that fails is named, and the rest go on.
async function eachOf(files, signal, work) {
  const done = [];
  for (const [at, file] of files.entries()) {
    progress(`Reading ${file.name}…`, at, files.length);
    try {
      done.push(await work(file));
    } catch (error) {
      if (signal.aborted) throw error;
      fail(`${file.name}: ${error.message}`);
    }
  }
  return done;
}

const checkFiles = (files) => busy(async (signal) => {
  const chosen = settings();
  const done = await eachOf(files, signal, async (file) => check.run({ ...(await upload("documents", file, signal)), ...chosen }, signal, watch));
  if (done.length) await go(files.length > 1 ? "#past" : `#check/${done[0].id}`);
});

const addEvidence = (items) => $("library").reportValidity() && busy(async (signal) => {
  const path = `libraries/${$("library").value}/documents`;
  const done = await eachOf(items, signal, (item) => (item.url ? api("POST", path, { url: item.url }, { signal }) : upload(path, item, signal)));
  await route();
  $("told").textContent = done.flatMap(({ source, warnings }) => [`Added ${source}.`, ...warnings]).join("\n");
});

function picker(button, input, take) {
  $(button).onclick = () => $(input).click();
  $(input).onchange = attempt(() => {
    const files = [...$(input).files];
    $(input).value = "";
    return take(files);
  });
}

picker("choose", "files", checkFiles);
picker("choose-evidence", "evidence-files", addEvidence);
$("cancel").onclick = cancel;
$("again").onclick = attempt(() => checkOne(check.again()));
$("text").onkeydown = (event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && $("form").requestSubmit());
$("form").onsubmit = attempt((event) => {
  event.preventDefault();
  clearMessages();
  const text = $("text").value.trim();
  if (!text) throw new Error("Paste a text or a link first, or choose a file.");
  return checkOne({ ...(/^https?:\/\/\S+$/i.test(text) ? { url: text } : { text }), ...settings() });
});
$("adding").onsubmit = attempt((event) => {
  event.preventDefault();
  const url = $("link").value;
  if (!url) throw new Error("Give a link, or add files.");
  return addEvidence([{ name: url, url }]);
});
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = attempt((event) => {
  const files = [...event.dataTransfer.files];
  if (!files.length) return null;
  event.preventDefault();
  document.body.classList.remove("dropping");
  return $("evidence").hidden ? checkFiles(files) : addEvidence(files);
});
onhashchange = attempt(() => (cancel(), clearMessages(), route()));
attempt(route)();
