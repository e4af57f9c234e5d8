// Rows of measurements, and the table and JSON made from them.
import { Wrong } from "./check.mjs";

export function quantile(values, q) {
  const sorted = [...values].sort((a, b) => a - b);
  const at = (sorted.length - 1) * q;
  const below = sorted[Math.floor(at)];
  return below + (sorted[Math.ceil(at)] - below) * (at % 1);
}
const geometricMean = (values) =>
  values.length ? Math.exp(values.reduce((sum, v) => sum + Math.log(v), 0) / values.length) : null;

class Row {
  samples = { ours: [], peer: [] };
  failed = new Set();
  status = null;
  notes = new Set();
  extra = {};

  constructor(group, name, unit) {
    Object.assign(this, { group, name, unit });
  }

  add(server, value) {
    this.samples[server.side].push(value);
  }

  /** A Wrong makes the row WRONG. Any other error makes it MISSING and takes that server out of it. */
  fail(server, error) {
    const wrong = error instanceof Wrong;
    if (!wrong) this.failed.add(server.side);
    if (!wrong || this.status !== "WRONG") this.notes.add(`${server.side}: ${error.message}`);
    if (this.status !== "WRONG") this.status = wrong ? "WRONG" : "MISSING";
  }

  #summary(side) {
    const samples = this.samples[side];
    if (!samples.length || this.failed.has(side)) return null;
    return {
      median: quantile(samples, 0.5),
      p99: this.unit === "ms" ? quantile(samples, 0.99) : null,
      samples: samples.length,
    };
  }

  toJSON() {
    const [ours, peer] = [this.#summary("ours"), this.#summary("peer")];
    const status = this.status ?? (ours && peer ? "OK" : "UNCHECKED");
    const ratioOf = (key) => {
      if (status !== "OK" || !ours[key] || !peer[key]) return null;
      return this.unit.endsWith("/s") ? ours[key] / peer[key] : peer[key] / ours[key];
    };
    const { group, name, unit } = this;
    return {
      group,
      name,
      unit,
      status,
      ratio: ratioOf("median"),
      p99Ratio: ratioOf("p99"),
      ours,
      peer,
      notes: [...this.notes],
      ...this.extra,
    };
  }
}

/** Runs job for one server on behalf of some rows; a failure is written to them and the race goes on. */
export async function attempt(rows, server, job) {
  rows = [rows].flat();
  if (rows.every((row) => row.failed.has(server.side))) return undefined;
  try {
    return await job();
  } catch (error) {
    for (const row of rows) row.fail(server, error);
    return undefined;
  }
}

export class Results {
  #rows = new Map();

  row(group, name, unit) {
    const key = `${group}/${name}`;
    if (!this.#rows.has(key)) this.#rows.set(key, new Row(group, name, unit));
    return this.#rows.get(key);
  }

  summarize() {
    const all = [...this.#rows.values()]
      .map((row) => row.toJSON())
      .filter((row) => row.ours || row.peer || row.notes.length);
    const groups = {};
    for (const name of new Set(all.map((row) => row.group))) {
      const rows = all.filter((row) => row.group === name);
      const mean = (key) => geometricMean(rows.map((row) => row[key]).filter(Boolean));
      const rated = rows.filter((row) => row.ratio).length;
      groups[name] = {
        ratio: mean("ratio"),
        p99Ratio: mean("p99Ratio"),
        rated,
        rows: rows.length,
        complete: rated === rows.length,
      };
    }
    const having = (status) => all.filter((row) => row.status === status).length;
    return { wrong: having("WRONG"), missing: having("MISSING"), groups, rows: all };
  }
}

export function formatTable({ groups, rows, wrong, missing }) {
  const number = (value) => (value == null ? "-" : value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2));
  const line = (name, ...cells) => name.padEnd(34) + cells.map((cell) => String(cell).padStart(10)).join("");
  const lines = [line("", "unit", "ours", "p99", "peer", "p99", "samples", "ratio")];
  for (const [name, group] of Object.entries(groups)) {
    lines.push("", name);
    for (const { ours, peer, ...row } of rows.filter((r) => r.group === name)) {
      const figures = [ours?.median, ours?.p99, peer?.median, peer?.p99].map(number);
      lines.push(
        line(
          `  ${row.name}`,
          row.unit,
          ...figures,
          (ours ?? peer)?.samples ?? 0,
          row.status === "OK" ? number(row.ratio) : row.status,
        ),
      );
      for (const note of row.notes) lines.push(`      ${note.slice(0, 200)}`);
    }
    const partial = group.complete ? "" : `  (only ${group.rated} of ${group.rows} rows)`;
    if (group.ratio) lines.push(line("  geometric mean", "", "", "", "", "", "", number(group.ratio)) + partial);
  }
  lines.push("", `${wrong} WRONG, ${missing} MISSING. A ratio above 1 means that ours is better.`);
  return lines.join("\n");
}
