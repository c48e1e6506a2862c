// What one part of the page tells all the others.
//
//   moved    the address has changed
//   retry    ask again for every answer that is missing
//   curate   save the change to the curation that the event holds
//   changed  something was saved, so ask again for every answer
//   locked   the server wants a token

import { useLayoutEffect } from "../vendor/hooks.js";

export const events = new EventTarget();

export const announce = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export function useListener(target, name, listener) {
  useLayoutEffect(() => {
    target.addEventListener(name, listener);
    return () => target.removeEventListener(name, listener);
  });
}
