// The records that wait for review, and the steps that this tab has taken through them.

import { useState } from "../vendor/hooks.js";
import { address } from "./address.js";
import { ask, useAnswer, useWriting } from "./answers.js";

const BATCH = 20;
const FEW = 5; // the next batch is fetched while these are reviewed
const MOST_SKIPPED = 900; // the server passes over 1,000 ids, and the waiting ones count too

/** The reviewer's name is this browser's own, and so is in no link. */
export const reviewer = () => localStorage.getItem("reviewer") ?? "";

export const keepReviewer = (name) => localStorage.setItem("reviewer", name.trim());

/** A record leaves the screen only once the server has its decision. */
export function useQueue() {
  const [queue, setQueue] = useState({ waiting: [], steps: [], batches: 0, ended: false });
  const { waiting, steps, batches, ended } = queue;
  const writing = useWriting();
  const skipped = steps.filter((step) => !step.decision).map((step) => step.row);
  const change = (changes) => setQueue((old) => ({ ...old, ...changes(old) }));

  const fetching = useAnswer(ended || waiting.length > FEW ? null : batches, async (signal) => {
    const skip = [...waiting, ...skipped.slice(-MOST_SKIPPED)].map((row) => row.id);
    const body = { size: BATCH, skip, only: address.only || null, slice: address.share || null };
    const { rows } = await ask("review", body, signal);
    change((old) => {
      const held = new Set([...old.waiting, ...skipped].map((row) => row.id));
      const fresh = rows.filter((row) => !held.has(row.id));
      return { waiting: [...old.waiting, ...fresh], batches: old.batches + 1, ended: !fresh.length };
    });
  });

  const [row] = waiting;
  const without = (rows, { id }) => rows.filter((other) => other.id !== id);

  function advance(decision) {
    // A decision on a text that changed meanwhile sends its record back into the queue.
    change((old) => ({
      waiting: without(old.waiting, row),
      steps: [...old.steps, { row, decision }],
      ended: old.ended && !decision?.outdated,
    }));
  }

  async function decide(labels) {
    const decisions = [{ id: row.id, version: row.version, labels }];
    advance((await ask("decide", { decisions, reviewer: reviewer() || null })).decisions[0]);
  }

  async function undo({ row, decision }) {
    // The time names this very decision, so that another reviewer's later one is left alone.
    if (decision) await ask("undo", { decisions: [{ id: decision.id, time: decision.time }] });
    change((old) => ({ waiting: [row, ...without(old.waiting, row)], steps: old.steps.slice(0, -1) }));
  }

  return {
    row,
    steps,
    writing,
    nSkipped: skipped.length,
    answer: row || ended ? { value: true } : fetching,
    decide: (labels) => writing.write(() => decide(labels)),
    skip: () => writing.write(async () => advance(null)),
    undo: () => steps.length > 0 && writing.write(() => undo(steps.at(-1))),
  };
}
