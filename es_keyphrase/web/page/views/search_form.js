// The search form. It holds what is being typed; the address gets it once it is sent.

import { html } from "../html.js";
import { Combobox } from "../parts/combobox.js";
import { count } from "../parts/wording.js";
import { address, go } from "../state/address.js";
import { ask, useAnswer } from "../state/answers.js";
import { criteria, phrasesIn } from "../state/criteria.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

const MENTIONS = { any: "Any", affirmed: "Affirmed", negated: "Negated" };
const TYPING_PAUSE_MS = 120;

/** Complete the last phrase of a draft. Each count is that of the whole search with it. */
async function completions(draft, signal) {
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  const parts = draft.phrase.split(";");
  const { suggestions } = await ask("suggest", { prefix: parts.pop().trimStart(), size: 8 }, signal);
  const earlier = phrasesIn(parts.join(";"));
  const drafts = suggestions.map(({ text }) => ({ ...draft, phrase: [...earlier, text].join("; ") }));
  let totals = suggestions.map((suggestion) => suggestion.count);
  const others = Object.values(criteria({ ...draft, phrase: earlier.join(";"), mentions: null }));
  if (drafts.length && (draft.mentions !== "any" || others.flat().some(Boolean))) {
    const requests = drafts.map((completed) => ({ ...criteria(completed), size: 0 }));
    totals = (await ask("search/batch", { requests }, signal)).results.map((found) => found.total);
  }
  const options = suggestions.map(({ text }, n) => ({ text, note: count(totals[n], "record"), phrase: drafts[n].phrase }));
  return options.filter((_, n) => totals[n] > 0);
}

/** While a word is typed on, its last completions stay, so that the list does not flicker. */
function useCompletions(draft, typing) {
  const wanted = typing && draft.phrase.split(";").at(-1).trim();
  const answer = useAnswer(wanted ? draft : null, (signal) => completions(draft, signal));
  const last = useRef();
  if (answer.value) last.current = { typed: draft.phrase, options: answer.value };
  else if (!wanted || answer.error || !draft.phrase.startsWith(last.current?.typed)) last.current = undefined;
  return last.current?.options ?? [];
}

export function SearchForm() {
  // Edits belong to the address that they were made at, so any move puts the form back in step.
  const [edits, setEdits] = useState({});
  const changes = edits.at === address ? edits.changes : {};
  const draft = { ...address, ...changes };
  const edit = (change) => setEdits({ at: address, changes: { ...changes, ...change } });

  const options = useCompletions(draft, "phrase" in changes);
  const inUse = [draft.any_of, draft.none_of, draft.window].filter((typed) => typed.trim()).length;
  const windowIsWrong = !/^\s*(0*[1-9]\d*\s*)?$/.test(draft.window);
  const [phraseField, windowField, more] = [useRef(), useRef(), useRef()];
  useLayoutEffect(() => void (address.phrase || phraseField.current.focus()), []);
  useLayoutEffect(() => void (inUse && (more.current.open = true)), [address]);

  function send(change) {
    if (!windowIsWrong) return go({ ...draft, ...change, window: draft.window.trim(), page: 1 });
    edit(change);
    more.current.open = true;
    windowField.current.focus();
  }

  const field = (name, label, attributes) => html`<p>
    <label for=${name}>${label}</label>
    <input id=${name} value=${draft[name]} onInput=${(event) => edit({ [name]: event.target.value })}
      autocomplete="off" spellcheck=${false} dir="auto" ...${attributes} />
  </p>`;

  return html`<form role="search" onSubmit=${(event) => { event.preventDefault(); send(); }}>
    <label for="phrase">Phrase</label>
    <div class="row">
      <${Combobox} id="phrase" aria-describedby="phrase-help" inputRef=${phraseField} value=${draft.phrase}
        options=${options} onType=${(phrase) => edit({ phrase })} onChoose=${({ phrase }) => send({ phrase })} />
      <button class="primary">Search</button>
    </div>
    <p id="phrase-help" class="note">
      Any inflection matches, inside one sentence. Put a semicolon between phrases that must all occur.
    </p>
    <div class="mentions" role="radiogroup" aria-labelledby="mentions">
      <span id="mentions">Mentions</span>
      ${Object.entries(MENTIONS).map(([mentions, title]) => html`<label>
        <input type="radio" name="mentions" checked=${draft.mentions === mentions} onChange=${() => send({ mentions })} />
        ${title}
      </label>`)}
    </div>
    <details ref=${more}>
      <summary>More options${inUse > 0 && ` (${inUse} in use)`}</summary>
      <div class="options">
        ${field("any_of", "Any of these phrases")}
        ${field("none_of", "None of these phrases")}
        ${field("window", "Window, in words", {
          ref: windowField, inputmode: "numeric", placeholder: "2 more than the phrase", "aria-invalid": windowIsWrong,
        })}
      </div>
      ${windowIsWrong && html`<p class="wrong" role="alert">The window must be a whole number of 1 or more, or empty.</p>`}
    </details>
  </form>`;
}
