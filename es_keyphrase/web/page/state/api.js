// Calls to the REST API, and the token that they carry.

import { announce } from "./events.js";

const SILENCE = "The server did not answer. Check that it is running.";
const SENDABLE = /^[!-~]+$/; // no server's token has other characters, and `fetch` throws on some

export const hasToken = () => Boolean(sessionStorage.getItem("token"));

export function keepToken(token) {
  sessionStorage.setItem("token", token.trim());
  announce("retry");
}

/** GET a path under /api, or POST a body to it. An error's message is fit to show. */
export async function request(path, body, signal) {
  const token = sessionStorage.getItem("token") ?? "";
  const headers = { "Content-Type": "application/json" };
  if (SENDABLE.test(token)) headers.Authorization = `Bearer ${token}`;
  const sent = { method: body ? "POST" : "GET", headers, signal, body: JSON.stringify(body) };
  const reply = await fetch(`api/${path}`, sent).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  if (reply?.ok && answer) return answer;
  if (reply?.status === 401) announce("locked");
  throw new Error(answer?.detail ?? SILENCE);
}

export const pathOf = (index, job) => `indices/${encodeURIComponent(index)}${job ? `/${job}` : ""}`;
