// Calls to the REST API, for the index that is chosen.

export const session = { index: "", names: new Map(), canLabel: false };

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function request(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const token = sessionStorage.getItem("token");
  if (token) headers.Authorization = `Bearer ${token}`;
  const method = body ? "POST" : "GET";
  const reply = await fetch(`api/${path}`, { method, headers, signal, body: JSON.stringify(body) });
  const answer = await reply.json();
  if (!reply.ok) throw new Refusal(reply.status, answer.detail);
  return answer;
}

export function ask(job, body, signal) {
  return request(`indices/${encodeURIComponent(session.index)}/${job}`, body, signal);
}

export function report(error) {
  if (error.name === "AbortError") return;
  document.getElementById("problem").textContent =
    error instanceof Refusal ? error.message : "The server did not answer. Check that it is running.";
}

/** Wrap a task so that a new run cancels the last: a slow old answer never replaces a newer one. */
export function latest(task) {
  let running;
  const run = (...values) => {
    run.cancel();
    running = new AbortController();
    document.getElementById("problem").textContent = "";
    return task(running.signal, ...values).catch(report);
  };
  run.cancel = () => running?.abort();
  return run;
}
