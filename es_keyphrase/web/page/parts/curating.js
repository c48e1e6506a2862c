// One-click changes to an index's curation, and the notice that can take the last one back.

import { html } from "../html.js";
import { ask, useWriting, Writing } from "../state/answers.js";
import { useCollection } from "../state/collection.js";
import { announce, events, useListener } from "../state/events.js";
import { useRef, useState } from "../vendor/hooks.js";

/** A button that sends `change`. `done` says what it did, and `undo` is the opposite change. */
export function Curate({ change, done, undo, ...attributes }) {
  const send = () => announce("curate", { change, done, undo });
  return html`<button type="button" class="plain action" onClick=${send} ...${attributes} />`;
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
      await ask("curate", unsent[0].change);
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
    const same = ({ change }) => JSON.stringify(change) === JSON.stringify(detail.change);
    if (!unsent.some(same)) unsent.push(detail);
    writing.write(sendAll);
  });

  const settled = !writing.busy && !writing.error;
  return (saved || !settled) && html`<div class="notice card row">
    <${Writing} writing=${writing} />
    ${settled && html`<p role="status">${saved.done}</p>`}
    ${settled && saved.undo && html`<${Curate} change=${saved.undo} done="Undone.">Undo<//>`}
    ${!writing.busy && html`<button type="button" class="plain action" onClick=${close}>Close</button>`}
  </div>`;
}
