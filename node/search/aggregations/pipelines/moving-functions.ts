/** Functions of a window of values, oldest first. Each ignores NaN, and all but `sum` give NaN for no values. */
import { illegalArgument } from "../../../base/errors.js";

type Values = readonly number[];

/** Keeps a multiplicative season from dividing by zero. */
const PADDING = 1e-10;

function known(values: Values): Values {
  return values.filter((value) => !Number.isNaN(value));
}

function fold(values: Values, step: (result: number, value: number) => number): number {
  const numbers = known(values);
  return numbers.length === 0 ? NaN : numbers.reduce(step);
}

export function max(values: Values): number {
  return fold(values, (a, b) => Math.max(a, b));
}

export function min(values: Values): number {
  return fold(values, (a, b) => Math.min(a, b));
}

export function sum(values: Values): number {
  return known(values).reduce((a, b) => a + b, 0);
}

export function unweightedAvg(values: Values): number {
  return sum(values) / known(values).length;
}

export function stdDev(values: Values, mean: number): number {
  return Math.sqrt(unweightedAvg(values.map((value) => (value - mean) ** 2)));
}

/** As in Elasticsearch, the divisor is one more than the sum of the weights. */
export function linearWeightedAvg(values: Values): number {
  const numbers = known(values);
  const { length } = numbers;
  return length === 0 ? NaN : sum(numbers.map((value, i) => value * (i + 1))) / (1 + (length * (length + 1)) / 2);
}

export function ewma(values: Values, alpha: number): number {
  return fold(values, (average, value) => value * alpha + average * (1 - alpha));
}

/** The smoothed level, carried on by `ahead` steps of the trend. */
export function holt(values: Values, alpha: number, beta: number, ahead = 0): number {
  const numbers = known(values);
  let level = numbers.at(0) ?? NaN;
  let trend = 0;
  for (const value of numbers.slice(1)) {
    const next = alpha * value + (1 - alpha) * (level + trend);
    trend = beta * (next - level) + (1 - beta) * trend;
    level = next;
  }
  return level + ahead * trend;
}

export interface Seasons {
  readonly alpha: number;
  readonly beta: number;
  readonly gamma: number;
  readonly period: number;
  readonly multiplicative: boolean;
}

/** The forecast for the step after the window, or for `ahead` steps later. */
export function holtWinters(
  values: Values,
  { alpha, beta, gamma, period, multiplicative }: Seasons,
  ahead = 0,
): number {
  const numbers = known(values).map((value) => value + (multiplicative ? PADDING : 0));
  const { length } = numbers;
  if (length === 0) return NaN;
  if (period < 1 || length < 2 * period) {
    throw illegalArgument(
      `Holt-Winters aggregation requires at least (2 * period == 2 * ${period} == ${2 * period}) data-points to ` +
        `function.  Only [${length}] were provided.`,
    );
  }
  let level = unweightedAvg(numbers.slice(0, period));
  let trend = 0;
  const seasons = numbers.slice(0, period).map((value) => (level === 0 ? 0 : value / level));
  const without = (value: number, part: number): number => (multiplicative ? value / part : value - part);
  for (let i = period; i < length; i++) {
    const next = alpha * without(numbers[i], seasons[i - period]) + (1 - alpha) * (level + trend);
    const season = multiplicative ? numbers[i] / (level + trend) : numbers[i] - (level - trend);
    seasons.push(gamma * season + (1 - gamma) * seasons[i - period]);
    trend = beta * (next - level) + (1 - beta) * trend;
    level = next;
  }
  const line = level + (ahead + 1) * trend;
  const season = seasons[length - period + (ahead % period)];
  return multiplicative ? line * season : line + season;
}
