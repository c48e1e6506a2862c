// One record of the review queue: its text, the labels to choose from, and the keys that decide.

import { html } from "../html.js";
import { atRecord, Tags } from "../parts/hits.js";
import { LabelPicker } from "../parts/label_picker.js";
import { Marked, marksOf, marksOfPhrases, TextBox } from "../parts/marks.js";
import { once, useShortcuts } from "../parts/shortcuts.js";
import { count } from "../parts/wording.js";
import { go, Link } from "../state/address.js";
import { Writing } from "../state/answers.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { Choices, NUMBERED, stepThrough } from "./review_choices.js";

const REASONS = {
  unlabelled: "It has no label.",
  doubtful: "Its label is in doubt:",
  changed: "Its text has changed since it was given:",
};

/** Name what saving does. Beside a label in doubt, "Accept" could mean that label or the suggested one. */
function saving({ current, labels }, chosen) {
  const same = (others) => others.length === chosen.length && chosen.every((label) => others.includes(label));
  if (current.length) return same(current) ? "Keep" : "Replace";
  return labels && same(labels) ? "Accept" : "Save";
}

/** Mark the evidence of the label that is pointed at, or else that of all the suggested ones. */
function Opening({ row, pointed, whole }) {
  const own = row.ranking.find(({ label }) => label === pointed)?.phrases;
  const marksIn = (text) => own
    ? marksOfPhrases(own.filter(({ field }) => field === text.field)).filter(({ start }) => start < [...text.text].length)
    : marksOf(text);
  return html`<div class="card">
    <div class="heading">
      <h2><bdi>${row.id}</bdi></h2>
      <span class="note">${REASONS[row.reason]}</span><${Tags} labels=${row.current} />
      <${Link} class="end" to=${whole} data-record=${row.id}>Whole record <kbd>O</kbd><//>
    </div>
    <${TextBox} label="Its text" showing=${own}>
      ${row.texts.map((text) => html`
        ${row.texts.length > 1 && html`<h3 class="field">${text.field}</h3>`}
        <p class="prose" dir="auto"><${Marked} text=${text.text} marks=${marksIn(text)} />${text.more && " …"}</p>`)}
      ${row.texts.at(-1)?.more && html`<p class="note">The text goes on in the <${Link} to=${whole}>whole record<//>.</p>`}
    <//>
  </div>`;
}

export function ReviewRecord({ queue, several, onSeveral }) {
  const { row, writing } = queue;
  const suggested = row.labels ?? [];
  const [ticked, setTicked] = useState(suggested);
  const [added, setAdded] = useState([]);
  const [pointed, setPointed] = useState(null);
  const chosen = several ? ticked : ticked.slice(0, 1);
  const offered = [...new Set([...suggested, ...row.current, ...row.ranking.map(({ label }) => label), ...added])];
  const whole = atRecord(row.id, row.phrases);
  const [card, list, picker] = [useRef(), useRef(), useRef()];
  const rest = () => card.current.focus({ preventScroll: true });

  useLayoutEffect(() => {
    rest();
    if (card.current.getBoundingClientRect().top < 0) card.current.scrollIntoView();
  }, []);
  useLayoutEffect(() => {
    list.current.children[offered.indexOf(added.at(-1))]?.scrollIntoView({ block: "nearest" });
  }, [added]);

  /** Change what would be saved. A failed save's retry would send what was chosen before. */
  function revise(change) {
    if (writing.busy) return;
    writing.dismiss();
    change();
  }

  const including = (label) => (several ? [...new Set([...chosen, label])] : [label]);
  const toggled = (label) => (several && chosen.includes(label) ? chosen.filter((it) => it !== label) : including(label));
  const toggle = (label) => revise(() => setTicked(toggled(label)));
  const toggleSeveral = () => revise(() => onSeveral(!several));
  const find = () => picker.current.focus();
  const save = () => (chosen.length ? queue.decide(chosen) : find());
  const saveNone = () => queue.decide([]);

  function add(label) {
    setAdded([...added, label]);
    revise(() => setTicked(including(label)));
    rest();
  }

  function leaf(pages) {
    const box = card.current.querySelector(".text-box");
    box.scrollBy(0, 0.85 * pages * box.clientHeight);
  }

  useShortcuts(card, {
    ...Object.fromEntries(offered.slice(0, NUMBERED).map((label, n) => [n + 1, () => toggle(label)])),
    enter: save, c: find, m: toggleSeveral, n: saveNone, s: queue.skip, o: () => go(whole),
    arrowdown: () => stepThrough(list.current, 1), arrowup: () => stepThrough(list.current, -1),
    pagedown: () => leaf(1), pageup: () => leaf(-1),
  });

  function escape({ key }) {
    if (key !== "Escape") return;
    setPointed(null);
    rest();
  }

  return html`<section class="columns wide-side under-review" ref=${card} tabindex="-1" aria-label="Record ${row.id}" onKeyDown=${escape}>
    <${Opening} row=${row} pointed=${pointed} whole=${whole} />
    <div class="card verdict">
      ${!suggested.length && html`<p class="note lead">No label is suggested for this record.</p>`}
      ${several && offered.length > 0 && html`<p class="note lead" role="status">${count(chosen.length, "label")} chosen</p>`}
      <${Choices} row=${row} offered=${offered} chosen=${chosen} several=${several} listRef=${list} onToggle=${toggle} onPoint=${setPointed} />
      <div class="row spread">
        <label for="another">Another label <kbd>C</kbd></label>
        <label class="several"><input type="checkbox" checked=${several} onChange=${toggleSeveral} /> Several labels <kbd>M</kbd></label>
      </div>
      <${LabelPicker} id="another" placeholder="Code or name" inputRef=${picker} onChoose=${add} />
      <div class="decide">
        <button class="primary" disabled=${writing.busy || !chosen.length} onClick=${once(save)}>
          ${saving(row, chosen)} <kbd>Enter</kbd>
        </button>
        <button disabled=${writing.busy} onClick=${once(saveNone)}>No label <kbd>N</kbd></button>
        <button disabled=${writing.busy} onClick=${once(queue.skip)}>Skip <kbd>S</kbd></button>
        <${Writing} writing=${writing} />
      </div>
      <p class="note keys"><kbd>↑</kbd> <kbd>↓</kbd> labels${several && html`, <kbd>Space</kbd> ticks one`}, <kbd>PgUp</kbd> <kbd>PgDn</kbd> text</p>
    </div>
  </section>`;
}
