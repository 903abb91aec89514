// Small helpers. These are classic scripts with one scope, because modules do not load from disk.
"use strict";

const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes, so no text is ever read as markup. */
function filled(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);
const svg = (tag, ...rest) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

function fill(element, ...children) {
  element.replaceChildren();
  return filled(element, {}, ...children);
}

/** The value that one of the report's data files holds. */
function load(src) {
  const script = html("script", { src });
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error(`${src} is missing or damaged. Run htrseg view again.`));
    script.onload = () => (script.data ? resolve(script.data) : fail());
    script.onerror = fail;
    document.head.append(script);
  }).finally(() => script.remove());
}

/** Control characters as their pictures. The length stays, and so do all offsets. */
const visible = (text) =>
  text.replace(/[\0-\x1f\x7f-\x9f]/g, (control) => {
    const code = control.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });

/** The user's text, with a direction of its own. */
const isolated = (text, attributes) => html("bdi", attributes, visible(text));

/** A character that can be seen even if it is a space or an accent. */
const specimen = (text) => visible(text).replace(/\s/g, "␣").replace(/^\p{M}/u, "◌$&");

const codePoints = (text, names) =>
  [...text]
    .map((character) => {
      const code = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
      return `U+${code} ${names[character] ?? ""}`.trim();
    })
    .join(" + ");

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const joined = (...parts) => parts.filter(Boolean).join(" · ");

function confidenceBadge(confidence) {
  if (confidence == null) return null;
  const level = confidence < 0.6 ? "low" : confidence < 0.85 ? "middle" : "high";
  return html("span", { class: `confidence ${level}`, title: "Confidence" }, percent(confidence));
}

/** Calls the action of the key that was pressed, unless it is one of the browser's shortcuts. */
function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const typing = event.target !== element && event.target.matches("[type=search], select");
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
