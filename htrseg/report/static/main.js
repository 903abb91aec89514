// Ties the index, the scan and the text together.
"use strict";

const ALPHABET = new Intl.Collator(undefined, { numeric: true });
const ORDERS = {
  // A page without lines has no confidence, and may well be the worst.
  confidence: (page) => page.confidence ?? (page.lines ? 2 : -1),
  errors: ({ truth }) => (!truth ? 1 : -(truth.edits / truth.characters || faultCount(truth))),
  name: () => 0,
};

function showMessage(text) {
  fill(byId("message"), visible(text)).hidden = !text;
}

/** One page: its scan and its text, each of which marks the other. */
class Desk {
  #page = { lines: [] };
  #chosen = {};
  #hits = [];
  #hit = -1;
  scan = new ScanView(
    (point) => this.#text.reveal(this.#point(this.#placeAt(point)).line),
    (point) => this.#choose(this.#placeAt(point)),
  );
  #text = new Transcript(
    (place) => this.#point(place),
    (place) => this.#choose(place),
  );

  constructor() {
    const sideways = (by) => () => this.#stepCharacter(this.#chosen.line?.rightToLeft ? -by : by);
    onKeys(byId("text"), {
      ArrowDown: () => this.#stepLine(1),
      ArrowUp: () => this.#stepLine(-1),
      ArrowRight: sideways(1),
      ArrowLeft: sideways(-1),
    });
  }

  show(page) {
    let number = 0;
    for (const region of page.regions) {
      region.lines = region.lines.map((line) => new Line(line, number++));
    }
    page.lines = page.regions.flatMap((region) => region.lines);
    for (const fault of page.faults) {
      const parts = [...fault.truth, ...fault.lines.map((number) => page.lines[number])];
      fault.shapes = parts.map((part) => part.polygon);
    }
    this.#page = page;
    this.scan.show(page);
    this.#text.show(page);
    const mark = ({ shapes, boxes = shapes ?? [], points = [] }, reveal) => {
      this.scan.mark("answer", boxes);
      this.scan.mark("dots", points);
      if (reveal) this.scan.reveal([...boxes.flat(), ...points]);
    };
    showMarked("faults", "Faults in the lines", page.faults, faultLabel, mark);
    showMarked("questions", "Questions and answers", page.questions, questionLabel, mark);
    byId("panel").scrollTop = 0;
    this.#choose({});
  }

  #placeAt(point) {
    const line = point && lineAt(this.#page.lines, point);
    return { line, character: line?.characterAt(point) };
  }

  #point({ line, character }) {
    const word = character?.word;
    const own = word ? line.characters.filter((other) => other.word === word) : [];
    this.scan.mark("line", line ? [line.polygon] : []);
    this.scan.mark("word", word ? [word.polygon] : []);
    this.#text.markLine(line);
    this.#text.mark("word", word ? [{ line, start: own[0].start, end: own.at(-1).end }] : []);
    return { line };
  }

  #choose(place) {
    const { line, character } = (this.#chosen = place);
    const shapes = character ? [character.glyph?.polygon ?? line.slice([character])] : [];
    this.#point(place);
    this.scan.mark("chosen", shapes);
    this.scan.reveal(shapes[0] ?? line?.polygon ?? []);
    this.#text.mark("chosen", character ? [{ line, ...character }] : []);
    this.#text.reveal(line);
    fill(byId("character"), characterLabel(place, this.#page.names));
  }

  #stepLine(by) {
    const line = this.#page.lines[this.#chosen.line ? this.#chosen.line.number + by : 0];
    if (line) this.#choose({ line, character: line.characters[0] });
  }

  #stepCharacter(by) {
    const { line, character } = this.#chosen;
    if (!line) return this.#stepLine(0);
    const next = line.characters[line.characters.indexOf(character) + by];
    if (next) this.#choose({ line, character: next });
  }

  search(pattern) {
    if (!this.#page.regions) return;
    this.#hits = pattern ? hitsInLines(this.#page.lines, pattern) : [];
    this.#markPieces("hits", this.#hits.flat());
    this.#markPieces("hit", []);
    this.#hit = -1;
    this.stepHit(1);
  }

  /** False if the page has no more hits that way. */
  stepHit(by) {
    const pieces = this.#hits[this.#hit + by];
    if (!pieces) return false;
    this.#hit += by;
    this.scan.reveal(this.#markPieces("hit", pieces).flat());
    this.#text.reveal(pieces[0].line);
    return true;
  }

  goToLastHit() {
    this.stepHit(this.#hits.length - 1 - this.#hit);
  }

  #markPieces(name, pieces) {
    const shapes = pieces.map(({ line, start, end }) => line.slice(line.between(start, end)));
    this.scan.mark(name, shapes);
    this.#text.mark(name, pieces);
    return shapes;
  }
}

class Report {
  #desk = new Desk();
  #list = new PageList((entry) => this.#open(entry));
  #search = byId("search");
  #pattern = null;
  #pages;
  #failures;
  #corpus;
  #sorted;

  constructor(index) {
    // Lines without text were not misread: they were never read.
    for (const { truth } of index.hasText ? [] : index.pages) {
      if (truth) truth.edits = truth.characters = 0;
    }
    showTotals(index);
    this.#corpus = new Corpus(index);
    this.#pages = index.pages.toSorted((a, b) => ALPHABET.compare(a.name, b.name));
    this.#failures = index.failures.map(({ file, cause }) => ({
      name: file.split(/[\\/]/).at(-1),
      file,
      cause: cause.startsWith(`${file}: `) ? cause.slice(file.length + 2) : cause,
    }));
    this.#listen();
    this.#sort();
    this.#followAddress();
  }

  #listen() {
    byId("order").onchange = () => this.#sort();
    this.#search.oninput = () => this.#find().catch((error) => showMessage(error.message));
    window.onhashchange = () => this.#followAddress();
    onKeys(this.#search, {
      Enter: (event) => this.#stepHit(event.shiftKey ? -1 : 1),
      ArrowDown: () => byId("list").focus(),
    });
    const { scan } = this.#desk;
    onKeys(document, {
      "/": () => (this.#search.focus(), this.#search.select()),
      "?": () => byId("help").togglePopover(),
      j: () => this.#list.step(1),
      k: () => this.#list.step(-1),
      n: () => this.#stepHit(1),
      N: () => this.#stepHit(-1),
      "+": () => scan.zoom(1.5),
      "=": () => scan.zoom(1.5),
      "-": () => scan.zoom(1 / 1.5),
      0: () => scan.fit(),
      ...Object.fromEntries([..."1234567"].map((key) => [key, () => scan.toggleLayer(key - 1)])),
    });
  }

  #followAddress() {
    const named = this.#pages.find((page) => `#${page.place}` === location.hash);
    const entry = named ?? this.#sorted[this.#failures.length] ?? this.#sorted[0];
    if (entry) this.#list.choose(entry);
  }

  #sort() {
    const key = ORDERS[byId("order").value];
    this.#sorted = [...this.#failures, ...this.#pages.toSorted((a, b) => key(a) - key(b))];
    this.#filter();
  }

  #filter() {
    const entries = this.#pattern ? Corpus.filter(this.#sorted, this.#pattern) : this.#sorted;
    const hits = counted(sum(entries.map((entry) => entry.hits)), "hit");
    fill(byId("found"), this.#pattern && `${hits}, ${counted(entries.length, "page")}`);
    this.#list.show(entries, this.#pattern);
  }

  async #find() {
    const query = this.#search.value;
    fill(byId("found"), "Searching…");
    await this.#corpus.load();
    await new Promise((resume) => setTimeout(resume, 120)); // Another letter may follow.
    if (query !== this.#search.value) return;
    this.#pattern = patternFor(query);
    this.#filter();
    const { entries, chosen } = this.#list;
    if (entries.length && !entries.includes(chosen)) await this.#list.choose(entries[0]);
    else this.#desk.search(this.#pattern);
  }

  async #stepHit(by) {
    const { entries, chosen } = this.#list;
    if (!this.#pattern || !entries.length || (chosen.place && this.#desk.stepHit(by))) return;
    await this.#list.choose(entries.at((entries.indexOf(chosen) + by) % entries.length));
    if (by < 0) this.#desk.goToLastHit();
  }

  async #open(entry) {
    let [page, message] = [null, entry.cause && `${entry.file}: ${entry.cause}`];
    if (entry.place) {
      page = await load(`pages/${entry.place}.js`).catch((error) => void (message = error.message));
    }
    if (entry !== this.#list.chosen) return; // Another was chosen while this one loaded.
    fill(byId("name"), visible(entry.name));
    showMessage(message ?? "");
    fill(byId("facts"));
    if (!page) return;
    const confidence = entry.confidence != null && `confidence ${percent(entry.confidence)}`;
    fill(byId("facts"), joined(confidence, factsOf(entry), !page.scan && "its scan was not found"));
    history.replaceState(null, "", `#${entry.place}`);
    this.#desk.show(page);
    this.#desk.search(this.#pattern);
  }
}

load("data/index.js").then(
  (index) => new Report(index),
  (error) => showMessage(error.message),
);
