// The scan with its layers, which can be zoomed and moved.
"use strict";

const pathOf = (shapes, end = "Z") =>
  shapes.map((points) => (points.length ? `M${points.join("L")}${end}` : "")).join("");

/** A line of no length, which a round cap turns into a dot. */
const dotsOf = (points) => points.map((point) => `M${point}h0`).join("");

const moved = ([x, y], { a, b, c, d }) => [a * x + c * y, b * x + d * y];

class ScanView {
  #frame = byId("scan");
  #sheet = this.#frame.firstElementChild;
  #layers = [...byId("layers").querySelectorAll("input")];
  #page = { width: 1, height: 1 };
  #upright = new DOMMatrix();
  #view = { x: 0, y: 0, scale: 1, fitted: true };

  /** Both get a point in the page's pixels; `onPoint` gets null when the pointer leaves. */
  constructor(onPoint, onClick) {
    this.#followPointer(onPoint, onClick);
    this.#frame.onwheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.ctrlKey ? 5 : 1); // A pinch comes in small steps.
      this.zoom(Math.exp(-clamp(pixels, -150, 150) / 400), this.#inFrame(event));
    };
    onKeys(this.#frame, {
      ArrowLeft: () => this.#pan(80, 0),
      ArrowRight: () => this.#pan(-80, 0),
      ArrowUp: () => this.#pan(0, 80),
      ArrowDown: () => this.#pan(0, -80),
    });
    byId("zoom-in").onclick = () => this.zoom(1.5);
    byId("zoom-out").onclick = () => this.zoom(1 / 1.5);
    byId("zoom-fit").onclick = () => this.fit();
    byId("layers").onchange = () => this.#showLayers();
    new ResizeObserver(() => this.#view.fitted && this.fit()).observe(this.#frame);
  }

  show(page) {
    const { width, height, lines } = (this.#page = page);
    this.#upright = new DOMMatrix().rotate(-page.turn);
    const words = lines.flatMap((line) => line.words);
    const outlines = (parts) => svg("path", { d: pathOf(parts.map((part) => part.polygon)) });
    const layers = {
      regions: outlines(page.regions),
      lines: outlines(lines),
      baselines: svg("path", { d: pathOf(lines.map((line) => line.baseline), "") }),
      words: outlines(words),
      glyphs: outlines(words.flatMap((word) => word.glyphs)),
      order: this.#order(lines.filter((line) => line.polygon.length)),
      faults: page.faults.map(({ kind, shapes }) => svg("path", { class: kind, d: pathOf(shapes) })),
    };
    fill(
      this.#sheet,
      svg("rect", { width, height }),
      page.scan && svg("image", { href: page.scan, width, height, preserveAspectRatio: "none" }),
      Object.entries(layers).map(([name, parts]) => svg("g", { class: name }, parts)),
      ["hits", "hit", "line", "word", "chosen", "answer", "dots"].map((name) =>
        svg("path", { id: `mark-${name}` }),
      ),
    );
    for (const box of this.#layers) {
      box.disabled = !this.#sheet.querySelector(`.${box.value} path:not([d=""])`);
    }
    this.#showLayers();
    this.fit();
  }

  /** Each line's number at its start, and a path through them. */
  #order(lines) {
    const starts = lines.map((line) => {
      const forward = line.rightToLeft ? -1 : 1;
      const first = line.along(least(line.polygon, (point) => forward * line.along(point)));
      const [left, top, right, bottom] = boundsOf(line.slice([{ from: first - 8, to: first + 8 }]));
      return [(left + right) / 2, (top + bottom) / 2];
    });
    const numbers = starts.map(([x, y], n) => {
      const side = lines[n].rightToLeft ? { dx: ".5em" } : { dx: "-.5em", "text-anchor": "end" };
      const transform = `rotate(${this.#page.turn} ${x} ${y})`;
      return svg("text", { x, y, transform, ...side }, `${lines[n].number + 1}`);
    });
    return [svg("path", { d: pathOf([starts], "") }), ...numbers];
  }

  toggleLayer(number) {
    this.#layers[number].click();
  }

  #showLayers() {
    for (const { value, checked } of this.#layers) {
      this.#sheet.querySelector(`.${value}`)?.classList.toggle("off", !checked);
    }
  }

  mark(name, shapes) {
    byId(`mark-${name}`).setAttribute("d", name === "dots" ? dotsOf(shapes) : pathOf(shapes));
  }

  get #size() {
    const { width, height } = this.#frame.getBoundingClientRect();
    return [width, height];
  }

  get #fittingScale() {
    const [width, height] = this.#size;
    const [across, down] = moved([this.#page.width, this.#page.height], this.#upright).map(Math.abs);
    return 0.96 * Math.min(width / across, height / down) || 1;
  }

  fit() {
    const middle = moved([this.#page.width / 2, this.#page.height / 2], this.#upright);
    this.#centre(middle, this.#fittingScale);
    this.#view.fitted = true;
  }

  zoom(factor, [atX, atY] = this.#size.map((side) => side / 2)) {
    const { x, y, scale } = this.#view;
    const fitting = this.#fittingScale;
    const by = clamp(scale * factor, fitting / 2, Math.max(8, 4 * fitting)) / scale;
    this.#move(atX - (atX - x) * by, atY - (atY - y) * by, scale * by);
  }

  /** Brings points into sight, if they are not. */
  reveal(points) {
    if (!points.length) return;
    const { x, y, scale } = this.#view;
    const [left, top, right, bottom] = boundsOf(points.map((p) => moved(p, this.#upright)));
    const [width, height] = this.#size;
    const across = left * scale + x >= 0 && right * scale + x <= width;
    const down = top * scale + y >= 0 && bottom * scale + y <= height;
    if (!across || !down) this.#centre([(left + right) / 2, (top + bottom) / 2], scale);
  }

  #centre([x, y], scale) {
    const [width, height] = this.#size;
    this.#move(width / 2 - x * scale, height / 2 - y * scale, scale);
  }

  #pan(dx, dy) {
    this.#move(this.#view.x + dx, this.#view.y + dy, this.#view.scale);
  }

  #move(x, y, scale) {
    this.#view = { x, y, scale, fitted: false };
    this.#sheet.setAttribute("transform", `translate(${x} ${y}) scale(${scale}) ${this.#upright}`);
    this.#sheet.style.setProperty("--pixel", `${1 / scale}px`);
  }

  #inFrame({ clientX, clientY }) {
    const { left, top } = this.#frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #followPointer(onPoint, onClick) {
    let drag = null;
    const onPage = (event) => {
      const [[x, y], view] = [this.#inFrame(event), this.#view];
      return moved([(x - view.x) / view.scale, (y - view.y) / view.scale], this.#upright.inverse());
    };
    this.#frame.onpointerdown = (event) => {
      if (event.button) return;
      drag = { last: event, moved: false };
      this.#frame.setPointerCapture(event.pointerId);
    };
    this.#frame.onpointermove = (event) => {
      if (!drag) return onPoint(onPage(event));
      const [dx, dy] = [event.clientX - drag.last.clientX, event.clientY - drag.last.clientY];
      if (!drag.moved && Math.hypot(dx, dy) < 4) return; // A click is seldom quite still.
      drag = { last: event, moved: true };
      this.#pan(dx, dy);
    };
    this.#frame.onpointerup = (event) => {
      if (drag && !drag.moved) onClick(onPage(event));
      drag = null;
    };
    this.#frame.onpointercancel = () => (drag = null);
    this.#frame.onpointerleave = () => onPoint(null);
  }
}
