// The index. Only the rows in sight exist, so its length does not matter.
"use strict";

const ROW_HEIGHT = 54;

class PageList {
  entries = [];
  chosen = null;
  #pattern = null;
  #box = byId("list");
  #rows = byId("rows");
  #onChoice;

  constructor(onChoice) {
    this.#onChoice = onChoice;
    this.#box.style.setProperty("--row", `${ROW_HEIGHT}px`);
    this.#box.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(this.#box);
    const screenful = () => Math.floor(this.#box.clientHeight / ROW_HEIGHT);
    onKeys(this.#box, {
      ArrowDown: () => this.step(1),
      ArrowUp: () => this.step(-1),
      PageDown: () => this.step(screenful()),
      PageUp: () => this.step(-screenful()),
      Home: () => this.step(-Infinity),
      End: () => this.step(Infinity),
    });
  }

  show(entries, pattern) {
    [this.entries, this.#pattern] = [entries, pattern];
    this.#rows.style.height = `${entries.length * ROW_HEIGHT}px`;
    this.#box.scrollTop = 0;
    this.#draw();
  }

  step(by) {
    const place = clamp(this.entries.indexOf(this.chosen) + by, 0, this.entries.length - 1);
    if (this.entries[place]) this.choose(this.entries[place]);
  }

  choose(entry) {
    const top = this.entries.indexOf(entry) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.#box;
    this.#box.scrollTop = clamp(scrollTop, top + ROW_HEIGHT - clientHeight, top);
    this.chosen = entry;
    this.#draw();
    return this.#onChoice(entry);
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.#box.scrollTop / ROW_HEIGHT) - 3);
    const shown = this.entries.slice(first, first + this.#box.clientHeight / ROW_HEIGHT + 8);
    fill(this.#rows, shown.map((entry, n) => this.#row(entry, first + n)));
    this.#box.setAttribute("aria-activedescendant", `row-${this.entries.indexOf(this.chosen)}`);
  }

  #row(entry, place) {
    const attributes = {
      id: `row-${place}`,
      role: "option",
      title: visible(entry.name),
      "aria-selected": entry === this.chosen,
      "aria-posinset": place + 1,
      "aria-setsize": this.entries.length,
    };
    const failed = entry.cause && html("span", { class: "confidence low" }, "failed");
    const row = html(
      "div",
      attributes,
      html("span", { class: "name" }, isolated(entry.name)),
      failed || confidenceBadge(entry.confidence),
      html("span", { class: "about", dir: "auto" }, this.#about(entry)),
    );
    row.style.top = `${place * ROW_HEIGHT}px`;
    row.onclick = () => this.choose(entry);
    return row;
  }

  #about(entry) {
    if (entry.cause) return visible(entry.cause);
    const [hit] = this.#pattern && entry.hits ? hitsIn(entry.text, this.#pattern) : [];
    if (!hit) return factsOf(entry);
    const part = (from, to) => visible(entry.text.slice(from, to).replace(/\s+/g, " "));
    const [start, end] = hit;
    const before = part(Math.max(0, start - 14), start);
    return [start > 14 && "…", before, html("mark", {}, part(start, end)), part(end, end + 50)];
  }
}
