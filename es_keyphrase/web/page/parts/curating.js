// One-click changes to an index's curation, and the notice that can take the last one back.

import { html } from "../html.js";
import { address } from "../state/address.js";
import { useWriting, Writing } from "../state/answers.js";
import { pathOf, request } from "../state/api.js";
import { useCollection } from "../state/collection.js";
import { announce, events, useListener } from "../state/events.js";
import { useRef, useState } from "../vendor/hooks.js";
import { once } from "./shortcuts.js";

/** A button that sends `change`. `done` says what it did, and `undo` is the opposite change. */
export function Curate({ index = address.index, change, done, undo, ...attributes }) {
  const send = () => announce("curate", { index, change, done, undo });
  return html`<button type="button" class="plain action" onClick=${once(send)} ...${attributes} />`;
}

export function Block({ phrase }) {
  return useCollection().canReview && html`<${Curate} aria-label="Block ${phrase}" title="Keep this phrase off all lists"
    change=${{ block: [phrase] }} undo=${{ forget: [phrase] }} done="“${phrase}” is blocked.">Block<//>`;
}

export function CurationNotice() {
  const writing = useWriting();
  const [saved, setSaved] = useState(null);
  const unsent = useRef([]).current; // clicks may come faster than a slow cluster saves them

  async function sendAll() {
    while (unsent.length) {
      await request(pathOf(unsent[0].index, "curate"), unsent[0].change); // the page may show another by now
      setSaved(unsent.shift());
      announce("changed");
    }
  }

  function close() {
    unsent.length = 0;
    writing.dismiss();
    setSaved(null);
  }

  useListener(events, "curate", ({ detail }) => {
    if (writing.error) unsent.length = 0;
    if (!unsent.some((it) => JSON.stringify(it) === JSON.stringify(detail))) unsent.push(detail);
    writing.write(sendAll);
  });

  const settled = !writing.busy && !writing.error;
  return (saved || !settled) && html`<div class="notice card row">
    <${Writing} writing=${writing} />
    ${settled && html`<p role="status">${saved.done}</p>`}
    ${settled && saved.undo && html`<${Curate} index=${saved.index} change=${saved.undo} done="Undone.">Undo<//>`}
    ${!writing.busy && html`<button type="button" class="plain action" onClick=${close}>Close</button>`}
  </div>`;
}
