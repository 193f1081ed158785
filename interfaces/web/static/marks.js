// A text with its findings and claims beside their words.

import { $, h, quiet } from "./page.js";

const shorten = (text) => (text.length > 60 ? `${text.slice(0, 60)}…` : text);
const capital = (text) => text[0].toUpperCase() + text.slice(1);

export const asClaim = (claim) => ({ ...claim, kind: "claim", name: capital(claim.label ?? "not checked") });

// `actions` is null while a check is running.
export function rows(text, marks, gaps, actions) {
  // Offsets count code points, and JavaScript's strings don't.
  const letters = Array.from(text);
  const numbered = marks.toSorted((a, b) => a.start - b.start).map((mark, at) => ({ ...mark, number: at + 1 }));
  const found = [];
  let start = 0;
  for (const [at, part] of text.split(/(\n\s*\n)/).entries()) {
    const end = start + Array.from(part).length;
    const overlaps = (each) => each.start < end && each.end > start;
    if (at % 2 === 0) found.push(row(letters, start, end, numbered.filter(overlaps), gaps.filter(overlaps), actions));
    start = end;
  }
  return found;
}

function row(letters, start, end, marks, gaps, actions) {
  const edges = marks.flatMap((mark) => [mark.start, mark.end]).filter((edge) => start < edge && edge < end);
  const cuts = [...new Set([start, end, ...edges])].sort((a, b) => a - b);
  const words = cuts.slice(1).map((high, at) => {
    const low = cuts[at];
    const over = marks.filter((mark) => mark.start <= low && high <= mark.end && !mark.rejected);
    const text = letters.slice(low, high).join("");
    const kinds = [...new Set(over.map((mark) => mark.kind))].join(" ");
    return [kinds ? h("mark", { class: kinds }, text) : text, over.filter((mark) => mark.end === high).map(number)];
  });
  const missed = gaps.map((gap) => h("p", { class: "note gap" }, h("strong", {}, "Not checked"), ` for ${gap.check}.`));
  const notes = marks.filter((mark) => mark.start >= start).map((mark, at, all) => note(mark, actions, all.slice(0, at).some((other) => other.start === mark.start && other.kind === "fallacy" && !other.rejected)));
  return h(
    "div",
    { class: gaps.length ? "row missed" : "row" },
    h("p", { class: "words", dir: "auto" }, words),
    notes.length + missed.length > 0 && h("div", { class: "notes" }, notes, missed),
  );
}

function number(mark) {
  const properties = { type: "button", class: `number ${mark.kind}`, "aria-label": `Note ${mark.number}: ${mark.name}` };
  return h("button", { ...properties, "data-number": mark.number, onclick: () => $(`note-${mark.number}`).focus() }, `${mark.number}`);
}

// A technique on the words of a fallacy mostly says the same, so its reason starts folded.
function note(mark, actions, repeats) {
  const score = mark.confidence != null && `${Math.min(99, Math.round(mark.confidence * 100))}%`;
  const details = [mark.kind, score, mark.correction && "your verdict", mark.speaker, mark.time].filter(Boolean);
  const about = `${mark.name}, ${shorten(mark.quote)}`;
  const buttons = mark.correction
    ? [quiet("Undo", about, () => actions.undo(mark))]
    : [quiet("Reject", about, () => actions.reject(mark)), quiet("Relabel", about, () => actions.relabel(mark))];
  const heading = [!mark.rejected && h("span", { class: "number" }, `${mark.number}`), " ", h("strong", {}, mark.name), " ", h("span", { class: "soft" }, details.join(", "))];
  const grounds = [
    mark.claim && mark.claim !== mark.quote && h("p", {}, `Checked as: ${mark.claim}`),
    mark.citations?.length ? mark.citations.map(citation) : h("p", {}, mark.rejected ? `“${shorten(mark.quote)}”` : mark.explanation),
    actions && h("p", {}, buttons),
  ];
  const folded = repeats && mark.kind === "persuasion" && !mark.correction;
  return h(
    "div",
    { class: `note ${mark.rejected ? "rejected" : mark.kind}`, id: `note-${mark.number}`, role: "note", tabindex: -1, "data-start": mark.start },
    folded ? h("details", {}, h("summary", {}, heading), grounds) : [h("p", {}, heading), grounds],
  );
}

function citation({ stance, quote, title, source, date }) {
  const name = title ?? source;
  const link = /^https?:\/\//i.test(source) ? h("a", { href: source, rel: "noreferrer", target: "_blank" }, name) : name;
  return h("p", {}, `${capital(stance)}: `, h("q", { dir: "auto" }, quote), h("cite", {}, link, date && `, ${date}`));
}
