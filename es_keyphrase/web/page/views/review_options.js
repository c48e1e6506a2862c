// Which records the queue holds, and whose decisions these are. The fold's title names what is set.

import { html } from "../html.js";
import { address, go } from "../state/address.js";
import { keepReviewer, reviewer } from "../state/queue.js";
import { useRef } from "../vendor/hooks.js";

const KINDS = { "": "All that wait", unlabelled: "Unlabelled", doubtful: "With a doubtful label", changed: "Changed since a decision" };

export function ReviewOptions() {
  const fold = useRef();
  const set = [address.only && KINDS[address.only], address.share && `share ${address.share}`, reviewer()].filter(Boolean);

  function close() {
    fold.current.open = false;
    (document.querySelector(".under-review") ?? fold.current.firstChild).focus();
  }

  function apply(event) {
    event.preventDefault();
    const given = Object.fromEntries(new FormData(event.target));
    keepReviewer(given.reviewer);
    close();
    go({ ...address, only: given.only, share: given.share.trim() });
  }

  // The key puts the fields back in step with an address that Back has changed.
  return html`<details class="queue-options" ref=${fold} onKeyDown=${({ key }) => key === "Escape" && close()}>
    <summary>Options${set.length > 0 && html`: <bdi>${set.join(", ")}</bdi>`}</summary>
    <form class="card" key=${set.join()} onSubmit=${apply}>
      <label for="only">Records to review</label>
      <select id="only" name="only">
        ${Object.entries(KINDS).map(([kind, title]) => html`<option value=${kind} defaultSelected=${kind === address.only}>${title}</option>`)}
      </select>
      <label for="share">Your share</label>
      <input id="share" name="share" defaultValue=${address.share} placeholder="All" autocomplete="off"
        pattern=" *[0-9]+/[0-9]+ *" title="Two numbers, as in 1/2" aria-describedby="share-help" />
      <p id="share-help" class="note">Two people get different records if one enters 1/2 and the other 2/2.</p>
      <label for="reviewer">Your name, to keep with your decisions</label>
      <input id="reviewer" name="reviewer" defaultValue=${reviewer()} maxlength="100" dir="auto" />
      <button class="primary">Apply</button>
    </form>
  </details>`;
}
