// Answers of the server, each tied to the question that it answers.
//
// An answer is {value}, {error}, or {} while it is awaited. A view gets one only for the question
// that it asks now, so an old or late answer can never stand under new controls.

import { html } from "../html.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { address } from "./address.js";
import { pathOf, request } from "./api.js";
import { announce, events, useListener } from "./events.js";

/** Run `load(signal)` whenever `question` changes. A question of null is not asked. */
export function useAnswer(question, load) {
  const key = JSON.stringify(question);
  const [last, setLast] = useState({});
  const [attempt, setAttempt] = useState(0);
  const answer = last.key === key ? last : {};

  useLayoutEffect(() => {
    if (question === null) return;
    const running = new AbortController();
    const keep = (outcome) => running.signal.aborted || setLast({ key, ...outcome });
    if (!answer.value) setLast({});
    load(running.signal).then((value) => keep({ value }), (error) => keep({ error }));
    return () => running.abort();
  }, [key, attempt]);
  useListener(events, "retry", () => answer.value || setAttempt(attempt + 1));
  useListener(events, "changed", () => setAttempt(attempt + 1));
  return answer;
}

/** Call a job on the index in the address. */
export const ask = (job, body, signal) => request(pathOf(address.index, job), body, signal);

export function useJob(job, body) {
  return useAnswer(body === null ? null : [address.index, job, body], (signal) => ask(job, body, signal));
}

/** Run writes one at a time. One that failed gives `error`, and `retry` sends it again. */
export function useWriting() {
  const [state, setState] = useState({});
  const running = useRef(false);

  async function write(task) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    await task().then(() => setState({}), (error) => setState({ error, retry: () => write(task) }));
    running.current = false;
  }
  return { ...state, write, dismiss: () => setState({ busy: running.current }) };
}

export function Writing({ writing: { busy, error, retry } }) {
  if (error) return html`<${Problem} error=${{ message: `This may not be saved. ${error.message}` }} retry=${retry} />`;
  return busy && html`<p class="working" role="status">Saving…</p>`;
}

const retryAll = () => announce("retry");

function Problem({ error, retry = retryAll }) {
  return html`<div class="problem" role="alert">
    <p>${error.message}</p>
    <button type="button" onClick=${retry}>Try again</button>
  </div>`;
}

/** Draw an answer with the function that is its child, or else a sign of work or the failure. */
export function Await({ answer, doing, children }) {
  if (answer.error) return html`<${Problem} error=${answer.error} />`;
  if (answer.value) return children(answer.value);
  return html`<div class="working">
    <p role="status">${doing}…</p>
    <button type="button" class="plain" onClick=${retryAll}>This is slow. Try again</button>
  </div>`;
}
