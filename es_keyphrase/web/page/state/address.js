// The page's state. Controls change the address, and each view is drawn from the address alone.
//
// Most of it stands after the URL's #, which a browser sends to no server. A pasted text, and what
// comes of it, stays in the tab's history entry: reload and Back find it, a copied link does not.

import { html } from "../html.js";
import { keepToken } from "./api.js";
import { announce } from "./events.js";

const SHARED = {
  index: "",
  view: "overview",
  phrase: "", // these five hold the search form, as typed
  any_of: "",
  none_of: "",
  window: "",
  mentions: "any",
  with_labels: [], // these three hold the chosen facet values
  phrases: [],
  keywords: [],
  page: 1,
  label: "", // of the Classes view
  part: "queue", // of the Review view
  only: "", // the kind of record that its queue holds
  share: "", // the reviewer's share of them, as I/N
  record: "", // the record that is open over the view
  hit: 0, // its place among the search's hits, from 1; 0 if it was reached another way
  mark: [], // the phrases to mark in it, in place of the search's
};
const PRIVATE = { text: "", textLabel: "", textMarks: [] };

export let address;

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  const values = Object.entries(SHARED).map(([name, unset]) => {
    if (Array.isArray(unset)) return [name, given.getAll(name)];
    if (typeof unset === "number") return [name, Math.max(unset, parseInt(given.get(name)) || 0)];
    return [name, given.get(name) ?? unset];
  });
  address = { ...PRIVATE, ...history.state, ...Object.fromEntries(values) };
  if (!given.has("token")) return announce("moved");
  keepToken(given.get("token")); // from the link that `serve` prints
  go(address, { replace: true });
}

export function href(place) {
  const pairs = Object.entries(SHARED).flatMap(([name, unset]) =>
    [place[name] ?? []].flat().filter((value) => value !== unset).map((value) => [name, value]),
  );
  return `#${new URLSearchParams(pairs)}`;
}

/** Move to a place, which is an address that may leave out the parts that are not set. */
export function go(place, { replace = false } = {}) {
  const kept = Object.entries(PRIVATE).map(([name, unset]) => [name, place[name] ?? unset]);
  const stays = href(place) === href(address) && (place.text ?? "") === address.text;
  history[replace || stays ? "replaceState" : "pushState"](Object.fromEntries(kept), "", href(place));
  read();
  if (stays) announce("retry");
}

/** Return a place in another view of the same index. */
export const inView = (view, parts) => ({ index: address.index, view, ...parts });

/** Return the place of the view that an open record hides. */
export const underRecord = () => ({ ...address, record: "", hit: 0, mark: [], textMarks: [] });

export function Link({ to, ...attributes }) {
  function follow(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  }
  return html`<a href=${href(to)} onClick=${follow} ...${attributes} />`;
}

addEventListener("popstate", read);
read();
