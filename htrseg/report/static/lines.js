// Where on the scan each character of a line lies.
"use strict";

const GRAPHEMES = new Intl.Segmenter();
const RIGHT_TO_LEFT =
  /^\P{L}*(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

function boundsOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

function contains(polygon, [x, y]) {
  let inside = false;
  polygon.forEach(([x0, y0], n) => {
    const [x1, y1] = polygon.at(n - 1);
    if (y0 > y !== y1 > y && x < x0 + ((x1 - x0) * (y - y0)) / (y1 - y0)) inside = !inside;
  });
  return inside;
}

/** The part of a polygon where `depth`, a linear function of a point, is not negative. */
function clipped(polygon, depth) {
  return polygon.flatMap((point, n) => {
    const before = polygon.at(n - 1);
    const [a, b] = [depth(before), depth(point)];
    const crossing = point.map((to, axis) => before[axis] + ((to - before[axis]) * a) / (a - b));
    return [...(a < 0 !== b < 0 ? [crossing] : []), ...(b >= 0 ? [point] : [])];
  });
}

const least = (items, cost) => items.reduce((a, b) => (cost(b) < cost(a) ? b : a), items[0]);

class Line {
  #characters;

  constructor(data, number) {
    Object.assign(this, data, { number });
    const [dx, dy] = this.#direction();
    /** How far along the line a point is. It grows to the right of upright writing. */
    this.along = ([x, y]) => (x * dx + y * dy) / Math.hypot(dx, dy);
  }

  #direction() {
    const [first, last] = [this.baseline[0], this.baseline.at(-1)];
    if (first && `${first}` !== `${last}`) return [last[0] - first[0], last[1] - first[1]];
    const [left, top, right, bottom] = boundsOf(this.polygon);
    return bottom - top > 2 * (right - left) ? [0, 1] : [1, 0];
  }

  /** Each has its offsets in the text and its stretch of the line; perhaps a word and a glyph. */
  get characters() {
    if (!this.#characters) {
      this.#characters = [...GRAPHEMES.segment(this.text)].map(({ segment, index }) => ({
        text: segment,
        start: index,
        end: index + segment.length,
      }));
      this.#spread(this, this.#characters);
      for (const [word, start] of this.#locate(this.words, this.text, 0, "word")) {
        this.#locate(word.glyphs, word.text, start, "glyph");
      }
      this.#closeGaps();
    }
    return this.#characters;
  }

  /** The characters that the truth does not have. It was compared in NFC, with single spaces. */
  get misread() {
    if (!this.differences) return [];
    const wrong = this.differences.flatMap(([truth, read]) => Array(read.length).fill(truth !== read));
    let afterSpace = true;
    return this.characters.filter(({ text }) => {
      const isSpace = !text.trim();
      const length = isSpace && afterSpace ? 0 : text.normalize().length;
      afterSpace = isSpace;
      return wrong.splice(0, length).includes(true);
    });
  }

  between(start, end) {
    return this.characters.filter((character) => character.end > start && character.start < end);
  }

  /** Finds parts one after the other in a text, and gives them their characters. */
  #locate(parts, text, offset, role) {
    let cursor = 0;
    return parts.flatMap((part) => {
      const start = text.indexOf(part.text, cursor);
      if (start < 0) return [];
      cursor = start + part.text.length;
      if (part.polygon.length > 2) {
        const own = this.between(offset + start, offset + cursor);
        this.#spread(part, own);
        for (const character of own) character[role] = part;
      }
      return [[part, offset + start]];
    });
  }

  /** Evenly, which is all that is known of them until a smaller part tells more. */
  #spread({ polygon, text, rightToLeft = RIGHT_TO_LEFT.test(text) }, characters) {
    const places = polygon.map(this.along);
    const [from, width] = [Math.min(...places), Math.max(...places) - Math.min(...places)];
    (rightToLeft ? characters.toReversed() : characters).forEach((character, n) => {
      character.from = from + (width * n) / characters.length;
      character.to = from + (width * (n + 1)) / characters.length;
    });
  }

  /** A space lies between its words. */
  #closeGaps() {
    this.#characters.forEach((space, n, all) => {
      if (space.word || !all[n - 1]?.word || !all[n + 1]?.word) return;
      const [a, b] = this.rightToLeft ? [all[n + 1], all[n - 1]] : [all[n - 1], all[n + 1]];
      [space.from, space.to] = [Math.min(a.to, b.from), Math.max(a.to, b.from)];
    });
  }

  /** The part of the line's outline that holds these characters. */
  slice(characters) {
    const from = Math.min(...characters.map((character) => character.from));
    const to = Math.max(...characters.map((character) => character.to));
    const rest = clipped(this.polygon, (point) => this.along(point) - from);
    return clipped(rest, (point) => to - this.along(point));
  }

  characterAt(point) {
    const place = this.along(point);
    return least(this.characters, ({ from, to }) => Math.max(from - place, place - to));
  }
}

/** Where outlines overlap, the line whose middle is nearest across its direction. */
function lineAt(lines, point) {
  const holders = lines.filter((line) => contains(line.polygon, point));
  return least(holders, (line) => {
    const here = line.along(point);
    const [left, top, right, bottom] = boundsOf(line.slice([{ from: here - 1, to: here + 1 }]));
    return Math.hypot((left + right) / 2 - point[0], (top + bottom) / 2 - point[1]);
  });
}
