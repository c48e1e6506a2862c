// The search in an address, as the REST API takes it.

/** Each facet's title, and the part of the address and of a request that holds its chosen values. */
export const FACETS = {
  labels: { title: "Labels", part: "with_labels" },
  phrases: { title: "Key phrases", part: "phrases" },
  keywords: { title: "Keywords", part: "keywords" },
};

export const PAGE_SIZE = 10;

export const phrasesIn = (typed) => typed.split(";").map((part) => part.trim()).filter(Boolean);

export function criteria(place) {
  return {
    phrase: phrasesIn(place.phrase),
    any_of: phrasesIn(place.any_of),
    none_of: phrasesIn(place.none_of),
    window: place.window ? Number(place.window) : null,
    mentions: place.mentions,
    with_labels: place.with_labels,
    phrases: place.phrases,
    keywords: place.keywords,
  };
}

/** Return the body that asks for some hits. With no criteria, these are all the records. */
export const hitsRequest = (place, offset, size) => ({ ...criteria(place), filter: { match_all: {} }, offset, size });

/** Return the place where a hit is open. `number` counts the search's hits from 1. */
export const atHit = (place, id, number) => ({ ...place, record: id, hit: number, page: Math.ceil(number / PAGE_SIZE) });
