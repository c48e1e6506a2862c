// Numbers in words.

export const figure = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Never round to a certainty that the model does not claim. */
export function percent(score) {
  if (score > 0.99) return ">99%";
  return score < 0.01 ? "<1%" : `${Math.round(100 * score)}%`;
}
