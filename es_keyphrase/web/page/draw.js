// Pieces of the page. Records' text enters the document only as text nodes, never as markup.

import { session } from "./api.js";

export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const figure = (text) => make("span", { className: "number" }, text);

export function labelText(label) {
  const name = session.names.get(label);
  return name ? `${label} ${name}` : label;
}

/** Return the text with its spans marked. Spans count code points, and may overlap. */
export function marked(text, spans) {
  const points = Array.from(text);
  const pieces = [];
  let done = 0;
  for (const [start, end] of [...spans].sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    if (start >= done) pieces.push(points.slice(done, start).join(""), make("mark", {}));
    pieces.at(-1).append(points.slice(Math.max(start, done), end).join(""));
    done = end;
  }
  return [...pieces, points.slice(done).join("")];
}

export function bar(name, share, value) {
  const fill = make("span", { className: "fill" });
  fill.style.width = `${100 * share}%`;
  return make("li", {}, name, figure(value), make("span", { className: "track" }, fill));
}

/** Draw a hit, with `end` at the end of its heading. */
export function record(hit, end) {
  const tags = hit.labels.map((label) => make("span", { className: "tag" }, labelText(label)));
  const snippets = hit.snippets.map((snippet) =>
    make(
      "p",
      { className: "snippet" },
      make("span", { className: "field" }, snippet.field),
      make("bdi", {}, snippet.start ? "… " : "", ...marked(snippet.text, snippet.marks), snippet.more ? " …" : ""),
    ),
  );
  end.classList.add("end");
  const head = make("div", { className: "hit-head" }, make("h3", {}, hit.id), ...tags, end);
  return make("li", {}, head, ...snippets);
}

export const similarity = (hit) => figure(`similarity ${hit.score.toFixed(2)}`);
