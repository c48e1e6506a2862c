// Type-ahead over all the labels of an index, by code or by name.

import { html } from "../html.js";
import { useCollection } from "../state/collection.js";
import { useMemo, useState } from "../vendor/hooks.js";
import { Combobox } from "./combobox.js";

const OFFERED = 8;
const entriesOf = new WeakMap();

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ς", "σ");

/** Fold every label once, and only when somebody types: there may be 200,000. */
function entries(collection) {
  if (!entriesOf.has(collection)) {
    const entry = (label) => ({ label, code: folded(label), words: ` ${folded(collection.named(label))}` });
    entriesOf.set(collection, collection.labels.map(entry));
  }
  return entriesOf.get(collection);
}

/** Return the labels that hold every typed word, those that are or begin with the text first. */
function matching(collection, typed) {
  const parts = folded(typed).split(/\s+/).filter(Boolean);
  if (!parts.length) return [];
  const sought = parts.join(" ");
  const rank = ({ code, words }) => {
    const name = words.slice(code.length + 2);
    const tests = [code === sought, name === sought, code.startsWith(sought), name.startsWith(sought)];
    return [...tests, words.includes(` ${sought}`), true].indexOf(true);
  };
  return entries(collection)
    .filter(({ words }) => parts.every((part) => words.includes(part)))
    .map((entry) => ({ label: entry.label, rank: rank(entry), length: entry.words.length - entry.code.length }))
    .sort((a, b) => a.rank - b.rank || a.length - b.length)
    .slice(0, OFFERED)
    .map(({ label }) => label);
}

export function LabelPicker({ onChoose, ...attributes }) {
  const collection = useCollection();
  const [typed, setTyped] = useState("");
  const labels = useMemo(() => matching(collection, typed), [collection, typed]);

  function choose({ label }) {
    setTyped("");
    onChoose(label);
  }

  return html`<div class="picker">
    <${Combobox} eager value=${typed} onType=${setTyped} onChoose=${choose} ...${attributes}
      options=${labels.map((label) => ({ label, text: collection.named(label) }))} />
    <p class="note" role="status">${typed.trim() && !labels.length && "No label has this code or name."}</p>
  </div>`;
}
