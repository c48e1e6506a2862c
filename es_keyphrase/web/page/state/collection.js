// What the views know of the index in the address: its labels, and what the server allows.

import { useContext } from "../vendor/hooks.js";
import { createContext } from "../vendor/preact.js";

export const Collection = createContext();

export const useCollection = () => useContext(Collection);

export function collectionOf(about, canReview) {
  const names = new Map(about.classes.map(({ label, name }) => [label, name]));
  return {
    labels: [...names.keys()],
    canLabel: about.can_label,
    multiLabel: about.multi_label,
    canReview,
    named: (label) => (names.get(label) ? `${label} ${names.get(label)}` : label),
  };
}
