// One check: running it, showing it, and correcting it.

import { $, api, attempt, clearMessages, events, h, progress } from "./page.js";
import { asClaim, rows } from "./marks.js";

const FIRST_USE = "The first check downloads the models, about 0.5 GB, which can take a few minutes.";
const RHETORIC = "The disinformation verdict judges rhetoric and checks no facts.";

let shown = null;
let relabelled = null;

export async function run(request, signal, onText) {
  const live = { marks: new Map(), text: "" };
  let drawing = 0;
  progress("Reading…");
  try {
    for await (const event of events("checks", request, signal)) {
      if (event.error) throw new Error(event.error);
      if (event.check) return event.check;
      if (event.progress) tell(event.progress);
      if (event.document) {
        shown = { ...event.document, sensitivity: request.sensitivity, live: Object.assign(live, { text: event.document.text }) };
        show();
        onText();
      }
      const mark = event.finding ?? event.explained ?? (event.claim && asClaim(event.claim));
      if (mark) live.marks.set([mark.kind, mark.label, mark.start].join(), mark);
      if (mark) drawing ||= requestAnimationFrame(() => ((drawing = 0), draw()));
    }
    throw new Error("The server stopped before the check ended. Start it again with: rhetograph serve");
  } catch (error) {
    if (shown?.live === live) {
      const warning = " Only part of this text was read, so unmarked words went unchecked. Nothing was kept.";
      $("gaps").replaceChildren(h("p", { class: "alert" }, h("strong", {}, signal.aborted ? "Cancelled." : "The check failed."), warning));
    }
    throw error;
  }
}

function tell(doing) {
  // A step's bare name tells a reader nothing.
  if (!doing.includes(" ")) return;
  const [, done, of] = doing.replaceAll(",", "").match(/(\d+) of (\d+)/) ?? [];
  progress(`${doing[0].toUpperCase()}${doing.slice(1)}. ${/load/.test(doing) ? FIRST_USE : ""}`, done, of);
}

export async function open(id) {
  shown = await api("GET", `checks/${id}`);
  show();
}

export function again() {
  const { result, source, title, topic, evidence, warnings, cue_times } = shown;
  return { text: result.text, source, title, topic, evidence, warnings, cue_times, sensitivity: $("level").value };
}

function show() {
  const { result } = shown;
  $("title").textContent = shown.title;
  $("about").textContent = [shown.source, shown.created && new Date(shown.created).toLocaleString(), result?.model].filter(Boolean).join(" · ");
  $("summary").replaceChildren(...(shown.summary ?? []).map(({ title, outcome, detail }) =>
    h("div", {}, h("dt", {}, title), h("dd", { class: "outcome" }, outcome), detail && h("dd", { class: "soft" }, detail))));
  const gaps = [...(shown.warnings ?? []), ...(result?.unchecked ?? []).map((gap) => `Not checked for ${gap.check}: ${gap.cause}`)];
  $("gaps").replaceChildren(...[...new Set(gaps)].map((gap) => h("p", { class: "alert" }, gap)));
  const noFacts = result && !result.checks.includes("claims") && "Claims were not checked. For that, add a library under Evidence and tick it.";
  const notes = result ? [noFacts, RHETORIC, ...shown.notes.filter((note) => !gaps.includes(note)), "A text with no findings may still contain fallacies."] : [];
  $("notes").replaceChildren(...notes.filter(Boolean).map((note) => h("li", {}, note)));
  const speakers = [...new Set(marks().map((mark) => mark.speaker).filter(Boolean))];
  const chosen = $("speaker").value;
  $("speaker").replaceChildren(h("option", { value: "" }, "Everyone"), ...speakers.map((name) => h("option", { value: name }, name)));
  $("speaker").value = speakers.includes(chosen) ? chosen : "";
  $("speakers").hidden = !speakers.length;
  $("level").value = shown.sensitivity;
  $("again").hidden = true;
  $("level").disabled = $("missed").disabled = !result;
  $("saving").replaceChildren(...(result ? ["html", "json", "csv"] : []).map((format) =>
    h("a", { class: "button", href: `api/checks/${shown.id}/${format}`, download: "" }, `Download ${format.toUpperCase()}`)));
  draw();
}

function marks() {
  if (shown.live) return [...shown.live.marks.values()];
  const { findings, claims, corrections } = shown.result;
  const rejected = corrections.filter((each) => each.action === "reject" && each.kind !== "claim");
  return [...findings, ...claims.map(asClaim), ...rejected.map((each) => ({ ...each, name: "Rejected", rejected: true, correction: each.id }))];
}

function draw() {
  const kinds = [...$("kinds").querySelectorAll(":checked")].map((box) => box.value);
  const speaker = $("speaker").value;
  const wanted = marks().filter((mark) => kinds.includes(mark.kind) && (!speaker || mark.speaker === speaker));
  $("rows").replaceChildren(...rows((shown.result ?? shown.live).text, wanted, shown.result?.unchecked ?? [], shown.result && actions));
}

async function changed(told, start) {
  await open(shown.id);
  clearMessages();
  $("told").textContent = told;
  ($("rows").querySelector(`[data-start="${start}"] button`) ?? $("missed")).focus();
}

const actions = {
  async reject({ quote, kind, label, start }) {
    await api("POST", "corrections", { quote, kind, was: label });
    await changed("Rejected.", start);
  },
  async undo({ correction, start }) {
    await api("DELETE", `corrections/${correction}`);
    await changed("Undone.", start);
  },
  relabel: (mark) => ask(mark.quote, mark),
};

async function ask(quote, mark) {
  relabelled = mark;
  const { labels } = await api("GET", "options");
  const kinds = mark ? [mark.kind] : Object.keys(labels).filter((kind) => shown.result.checks.some((check) => check.startsWith(kind)));
  $("label").replaceChildren(h("option", { value: "" }, "Choose…"), ...kinds.map((kind) =>
    h("optgroup", { label: kind }, Object.entries(labels[kind]).map(([id, name]) => h("option", { value: `${kind}:${id}` }, name)))));
  Object.assign($("quote"), { value: quote, readOnly: Boolean(mark) });
  $("reason").value = $("dialog-error").textContent = "";
  $("dialog").showModal();
  $(quote ? "label" : "quote").focus();
}

function selected() {
  const selection = getSelection();
  if (!selection.rangeCount || !$("rows").contains(selection.anchorNode)) return "";
  const copy = selection.getRangeAt(0).cloneContents();
  copy.querySelectorAll(".number, .notes").forEach((each) => each.remove());
  return copy.textContent.trim();
}

$("kinds").onchange = $("speaker").onchange = draw;
$("level").onchange = () => ($("again").hidden = $("level").value === shown.sensitivity);
$("missed").onclick = attempt(() => ask(selected(), null));
$("close").onclick = () => $("dialog").close();
$("correcting").onsubmit = async (event) => {
  event.preventDefault();
  const [kind, label] = $("label").value.split(":");
  const words = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  const quote = $("quote").value;
  try {
    if (!` ${words(shown.result.text)} `.includes(` ${words(quote)} `) && !/[\u2e80-\ud7ff]/.test(quote)) {
      throw new Error("Those words aren't in the text. Copy whole words, exactly as they stand.");
    }
    await api("POST", "corrections", { quote, kind, label, was: relabelled?.label, note: $("reason").value });
    $("dialog").close();
    await changed("Saved.", relabelled?.start);
  } catch (error) {
    $("dialog-error").textContent = error.message;
  }
};
