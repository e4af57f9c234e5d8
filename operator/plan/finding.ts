import type { Action, Step, Wait } from "./step.js";

/** What a concern returns. Of the steps that take something down, a plan keeps only the first. */
export type Finding = Wait | (Step & { readonly disrupts?: true });

export function step(action: Action, reason: string, message: string): Finding {
  return { ...action, reason, message };
}

export function disruption(action: Action, reason: string, message: string): Finding {
  return { ...action, reason, message, disrupts: true };
}

export function wait(reason: string, message: string): Wait {
  return { kind: "wait", reason, message };
}

export function stalled(reason: string, message: string): Wait {
  return { kind: "wait", reason, message, stalled: true };
}

const LISTED = 3;

/** Keeps a message short. */
export function listed(items: readonly string[]): string {
  const rest = items.length - LISTED;
  return items.slice(0, LISTED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
