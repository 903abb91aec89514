// What the report says about pages, faults, questions and characters.
"use strict";

const FAULTS = {
  missed: "a true line that was not found",
  extra: "a line where the truth has none",
  split: "one true line, found in pieces",
  merged: "several true lines, found as one",
  misplaced: "found, but its box overlaps the true one by less than half",
};

const faultCount = (truth) => sum(Object.values(truth.faults));
const errorRate = (truth) => truth?.characters && `CER ${percent(truth.edits / truth.characters, 1)}`;

function factsOf({ lines, truth }) {
  const faults = truth && faultCount(truth);
  return joined(counted(lines, "line"), errorRate(truth), faults && counted(faults, "fault"));
}

const faultTag = (kind) => html("span", { class: `tag ${kind}`, title: FAULTS[kind] }, kind);

function showTotals({ title, pages, failures, notes, confusions, names }) {
  document.title = `${visible(title)} · htrseg`;
  fill(byId("title"), visible(title));
  const truths = pages.flatMap((page) => page.truth ?? []);
  const total = (of) => sum(truths.map(of));
  const all = { edits: total((t) => t.edits), characters: total((t) => t.characters) };
  const failed = failures.length && `${failures.length.toLocaleString("en")} failed`;
  fill(byId("totals"), joined(counted(pages.length, "page"), failed, errorRate(all)));
  byId("compare").hidden = !truths.length;
  if (!truths.length) byId("order").querySelector("[value=errors]").remove();

  const row = (tag, ...cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  const sign = (text) =>
    text
      ? [isolated(specimen(text), { class: "specimen" }), html("small", {}, codePoints(text, names))]
      : html("small", {}, "nothing");
  const edits = `${counted(all.edits, "edit")} in ${counted(all.characters, "character")}`;
  fill(
    byId("comparison"),
    html("h3", {}, `${counted(truths.length, "page")} against the truth`),
    all.characters && html("p", {}, joined(errorRate(all), edits)),
    notes.map((note) => html("p", { class: "quiet" }, note)),
    html(
      "table",
      { id: "fault-totals" },
      Object.entries(FAULTS).map(([kind, meaning]) =>
        row("td", `${total((truth) => truth.faults[kind] ?? 0)}`, faultTag(kind), meaning),
      ),
    ),
    confusions.length && [
      html("h3", {}, "The commonest confusions"),
      html(
        "table",
        { id: "confusions" },
        row("th", "Times", "True", "Read as"),
        confusions.map(([truth, read, count]) => row("td", `${count}`, sign(truth), sign(read))),
      ),
    ],
  );
}

/** A list whose items are marked on the scan when they are pointed at or have the focus. */
function showMarked(id, heading, items, label, onMark) {
  const buttons = items.map((item) => {
    const button = html("button", { class: "item" }, label(item));
    button.onpointerenter = () => onMark(item, false);
    button.onfocus = button.onclick = () => onMark(item, true);
    button.onpointerleave = button.onblur = () => button.matches(":focus") || onMark({}, false);
    return button;
  });
  fill(byId(id), items.length && html("h3", {}, heading), buttons);
}

function faultLabel({ kind, truth, lines }) {
  const numbers = lines.map((number) => number + 1).join(", ");
  return [
    faultTag(kind),
    html("span", { class: "quiet" }, numbers && `line${lines.length > 1 ? "s" : ""} ${numbers}`),
    ...truth.map(({ text }) => html("span", { class: "written", dir: "auto" }, visible(text))),
  ];
}

const questionLabel = ({ kind, subject, answer }) => [
  html("span", { class: "quiet" }, `${kind} `),
  isolated(subject),
  html("code", { dir: "auto" }, answer === null ? "" : visible(answer)),
];

function characterLabel({ line, character }, names) {
  if (!character) return "Click the scan or the text to name a character.";
  const confidence = character.glyph?.confidence;
  return [
    isolated(specimen(character.text), { class: "specimen" }),
    html(
      "span",
      {},
      codePoints(character.text, names),
      html(
        "small",
        {},
        joined(
          `line ${line.number + 1}`,
          confidence != null && `confidence ${percent(confidence)}`,
          !character.glyph && `its place is estimated from the ${character.word ? "word" : "line"}`,
        ),
      ),
    ),
  ];
}
