/** THROTTLE means "not yet": it passes by itself. */
export type Decision = "YES" | "THROTTLE" | "NO";

export type Verdict = { readonly decision: Decision; readonly explanation?: string };

export interface Rule {
  readonly name: string;
  /** What holds when it says yes. */
  readonly satisfied: string;
}

/** As responses show it. */
export type NamedVerdict = { readonly decider: string; readonly decision: Decision; readonly explanation: string };

export const YES: Verdict = { decision: "YES" };

export function no(explanation: string): Verdict {
  return { decision: "NO", explanation };
}

export function throttle(explanation: string): Verdict {
  return { decision: "THROTTLE", explanation };
}

/** A question to put to some rules. One that has no view gives nothing. */
export interface Question<R extends Rule = Rule> {
  readonly rules: readonly R[];
  ask(rule: R): Verdict | undefined;
}

/** The most negative verdict wins. */
export function decide(question: Question): Decision {
  let outcome: Decision = "YES";
  for (const rule of question.rules) {
    const decision = question.ask(rule)?.decision;
    if (decision === "NO") return decision;
    if (decision === "THROTTLE") outcome = decision;
  }
  return outcome;
}

/** Every rule's verdict, from the same code that decides. */
export function verdicts(question: Question): NamedVerdict[] {
  return question.rules.flatMap((rule) => {
    const verdict = question.ask(rule);
    if (!verdict) return [];
    return { decider: rule.name, decision: verdict.decision, explanation: verdict.explanation ?? rule.satisfied };
  });
}

export function objections(question: Question): NamedVerdict[] {
  return verdicts(question).filter(({ decision }) => decision !== "YES");
}
