// A page's text. Each line stays one text node and is marked by highlights, so that joined
// scripts keep their shapes and the text can be copied.
"use strict";

class Transcript {
  #box = byId("text");
  #lines = [];
  #rows = [];

  /** Both get a place: a line, and perhaps one of its characters. */
  constructor(onPoint, onClick) {
    this.#box.onpointermove = (event) => onPoint(this.#placeOf(event));
    this.#box.onpointerleave = () => onPoint({});
    this.#box.onclick = (event) => onClick(this.#placeOf(event));
  }

  show(page) {
    this.#lines = page.lines;
    this.#rows = page.lines.map((line) => this.#row(line));
    const blocks = page.regions
      .filter((region) => region.lines.length)
      .map(({ kind, lines }) =>
        html(
          "div",
          { class: "region" },
          kind && html("h3", {}, isolated(kind)),
          lines.map((line) => this.#rows[line.number]),
        ),
      );
    fill(this.#box, blocks.length ? blocks : html("p", { class: "quiet" }, "No lines."));
    const misread = (line) => line.misread.map((character) => ({ line, ...character }));
    this.mark("misread", page.lines.flatMap(misread));
  }

  #row(line) {
    const dir = line.rightToLeft ? "rtl" : "ltr";
    const truth = line.differences?.map(([truth, read]) =>
      truth && truth !== read ? html("ins", {}, visible(truth)) : visible(truth),
    );
    return html(
      "div",
      { class: "row", "data-number": line.number + 1 },
      html("span", { class: "written", dir }, visible(line.text)),
      confidenceBadge(line.confidence),
      truth && html("span", { class: "truth", title: "The truth", dir: "auto" }, truth),
    );
  }

  #range(line, { start, end }) {
    const [range, text] = [new Range(), this.#rows[line.number].firstChild.firstChild];
    range.setStart(text, start);
    range.setEnd(text, end);
    return range;
  }

  #placeOf({ target, clientX: x, clientY: y }) {
    const line = this.#lines[target.closest(".row")?.dataset.number - 1];
    const character = line?.characters.find((character) =>
      [...this.#range(line, character).getClientRects()].some(
        (box) => box.left <= x && x < box.right && box.top <= y && y < box.bottom,
      ),
    );
    return { line, character };
  }

  /** Each piece has a line, a start and an end. */
  mark(name, pieces) {
    const highlight = new Highlight();
    for (const piece of pieces) highlight.add(this.#range(piece.line, piece));
    highlight.priority = ["misread", "word", "hits", "hit", "chosen"].indexOf(name);
    CSS.highlights.set(name, highlight);
  }

  markLine(line) {
    this.#box.querySelector(".pointed")?.classList.remove("pointed");
    this.#rows[line?.number]?.classList.add("pointed");
  }

  reveal(line) {
    this.#rows[line?.number]?.scrollIntoView({ block: "nearest" });
  }
}
