// Finds text, whatever its letter case and accents, and across the ends of lines.
"use strict";

const fold = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}+/gu, "").replaceAll("ς", "σ");

/** For folded text; null if there is nothing to look for. */
function patternFor(query) {
  const words = fold(query).match(/\S+/g);
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return words && new RegExp(words.map(literal).join("\\s+"), "g");
}

/** The [start, end] of each hit in the text as it is written. */
function hitsIn(text, pattern) {
  const origins = [];
  let [folded, offset] = ["", 0];
  for (const character of text) {
    folded += fold(character);
    while (origins.length < folded.length) origins.push(offset);
    offset += character.length;
  }
  return [...folded.matchAll(pattern)].map(({ 0: hit, index }) => {
    // A hit takes in the accents on its last letter, and the whole of a ligature.
    let after = index + hit.length;
    while (origins[after] === origins[after - 1]) after++;
    return [origins[index], origins[after] ?? text.length];
  });
}

/** Each hit is a list of pieces, one for every line that it touches. */
function hitsInLines(lines, pattern) {
  let offset = 0;
  const starts = lines.map((line) => (offset += line.text.length + 1) - line.text.length - 1);
  return hitsIn(lines.map((line) => line.text).join("\n"), pattern).map(([start, end]) =>
    lines.flatMap((line, n) => {
      const [from, to] = [start, end].map((at) => clamp(at - starts[n], 0, line.text.length));
      return from < to ? [{ line, start: from, end: to }] : [];
    }),
  );
}

/** The text of all pages, which is loaded when it is first needed. */
class Corpus {
  #index;
  #loaded;

  constructor(index) {
    this.#index = index;
  }

  load() {
    return (this.#loaded ??= this.#loadFiles());
  }

  async #loadFiles() {
    let next = 0;
    for (let file = 0; file < this.#index.textFiles; file++) {
      for (const text of await load(`data/text-${file}.js`)) {
        Object.assign(this.#index.pages[next++], { text, folded: fold(text) });
      }
    }
  }

  /** Those entries whose text or name matches. Each is told its number of hits. */
  static filter(entries, pattern) {
    return entries.filter((entry) => {
      entry.hits = entry.folded?.match(pattern)?.length ?? 0;
      return entry.hits || (entry.foldedName ??= fold(entry.name)).search(pattern) >= 0;
    });
  }
}
