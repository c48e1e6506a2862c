// One record of the review queue: its text, the labels to choose from, and the keys that decide.

import { html } from "../html.js";
import { Evidence } from "../parts/evidence.js";
import { atRecord, Tags } from "../parts/hits.js";
import { LabelPicker } from "../parts/label_picker.js";
import { Marked, marksOf, TextBox } from "../parts/marks.js";
import { useShortcuts } from "../parts/shortcuts.js";
import { percent } from "../parts/wording.js";
import { go, Link } from "../state/address.js";
import { Writing } from "../state/answers.js";
import { useCollection } from "../state/collection.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

const REASONS = {
  unlabelled: "It has no label.",
  doubtful: "Its label is in doubt:",
  changed: "Its text has changed since it was given:",
};

function Choice({ label, number, ranked, stored, several, checked, onChange }) {
  const { named } = useCollection();
  return html`<li>
    <label>
      <kbd aria-hidden="true">${number <= 9 ? number : ""}</kbd>
      <input type=${several ? "checkbox" : "radio"} name="choice" checked=${checked} onChange=${onChange} />
      <bdi>${named(label)}${stored && html` <span class="number">its label now</span>`}</bdi>
      <span class="number end">${ranked && percent(ranked.score)}</span>
    </label>
    <${Evidence} phrases=${ranked?.phrases} neighbours=${ranked?.neighbours} />
  </li>`;
}

export function ReviewRecord({ queue, several }) {
  const { row, writing } = queue;
  const suggested = row.labels ?? [];
  const [chosen, setChosen] = useState(suggested);
  const [added, setAdded] = useState([]);
  const offered = [...new Set([...suggested, ...row.current, ...row.ranking.map(({ label }) => label), ...added])];
  const unchanged = chosen.length === suggested.length && chosen.every((label) => suggested.includes(label));
  const whole = atRecord(row.id, row.phrases);
  const [card, picker] = [useRef(), useRef()];
  useLayoutEffect(() => card.current.focus({ preventScroll: true }), []);

  function choose(labels) {
    if (writing.busy) return;
    writing.dismiss(); // its retry would send the labels that were chosen before
    setChosen(labels);
  }

  const including = (label) => (several ? [...new Set([...chosen, label])] : [label]);
  const toggle = (label) => choose(several && chosen.includes(label) ? chosen.filter((it) => it !== label) : including(label));
  const find = () => picker.current.focus();
  const save = () => (chosen.length ? queue.decide(chosen) : find());
  const saveNone = () => queue.decide([]);

  function add(label) {
    setAdded([...added, label]);
    choose(including(label));
    card.current.focus({ preventScroll: true });
  }

  const digits = Object.fromEntries(offered.slice(0, 9).map((label, n) => [n + 1, () => toggle(label)]));
  useShortcuts(card, { ...digits, enter: save, c: find, n: saveNone, s: queue.skip, o: () => go(whole) });

  return html`<section class="columns wide-side under-review" ref=${card} tabindex="-1" aria-label="Record ${row.id}"
    onKeyDown=${(event) => event.key === "Escape" && card.current.focus({ preventScroll: true })}>
    <div class="card">
      <div class="heading">
        <h2><bdi>${row.id}</bdi></h2>
        <span class="note">${REASONS[row.reason]}</span><${Tags} labels=${row.current} />
        <${Link} class="end" to=${whole} data-record=${row.id}>Whole record <kbd>O</kbd><//>
      </div>
      <${TextBox} label="Its text">
        ${row.texts.map((text) => html`
          ${row.texts.length > 1 && html`<h3 class="field">${text.field}</h3>`}
          <p class="prose" dir="auto"><${Marked} text=${text.text} marks=${marksOf(text)} />${text.more && " …"}</p>`)}
      <//>
    </div>
    <div class="card">
      ${!suggested.length && html`<p class="note lead">No label is suggested for this record.</p>`}
      <ol class="choices" aria-label="Labels">
        ${offered.map((label, n) => html`<${Choice} key=${label} label=${label} number=${n + 1} several=${several}
          ranked=${row.ranking.find((it) => it.label === label)} stored=${row.current.includes(label)}
          checked=${chosen.includes(label)} onChange=${() => toggle(label)} />`)}
      </ol>
      <label for="another">Another label <kbd>C</kbd></label>
      <${LabelPicker} id="another" placeholder="Code or name" inputRef=${picker} onChoose=${add} />
      <div class="decide">
        <button class="primary" disabled=${writing.busy || !chosen.length} onClick=${save}>
          ${unchanged ? "Accept" : "Save"} <kbd>Enter</kbd>
        </button>
        <button disabled=${writing.busy} onClick=${saveNone}>No label <kbd>N</kbd></button>
        <button disabled=${writing.busy} onClick=${queue.skip}>Skip <kbd>S</kbd></button>
        <${Writing} writing=${writing} />
      </div>
    </div>
  </section>`;
}
