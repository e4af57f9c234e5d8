import type { Expression } from "../../../analysis/automata/expression.js";
import { LazyAutomaton } from "../../../analysis/automata/lazy-automaton.js";
import { currentBudget } from "../../query-budget.js";

/** Each automaton is bounded by itself, but a query may have thousands. */
export function budgetedAutomaton(expression: Expression, maxStates?: number): LazyAutomaton {
  const budget = currentBudget();
  return new LazyAutomaton(expression, maxStates, (bytes) => budget.hold(bytes));
}
