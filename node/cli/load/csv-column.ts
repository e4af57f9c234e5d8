import { isTyped, meansNoValue, READINGS, type Reading } from "./cell-readings.js";

interface Example {
  readonly line: number;
  readonly cell: string;
}

// A column that is known to be text is looked at only this far.
const SAMPLED_VALUES = 1000;

/** Learns from every cell of a column how to read it, so that one value never decides and all are read alike. */
export class CsvColumn {
  /** The readings that have fitted every cell so far. */
  readings: readonly Reading[];
  /** The first cell on which those readings disagree. */
  dispute: Example | undefined;
  #values = 0;
  #typedValues = 0;
  #firstText: Example | undefined;
  #lastTried: Example | undefined;
  readonly #withFractions = new Set<Reading>();

  constructor(
    readonly name: string,
    private readonly asText: boolean,
  ) {
    this.readings = asText ? [] : READINGS;
  }

  observe(cell: string, line: number): void {
    if (this.asText || cell === "" || meansNoValue(cell)) return;
    if (this.readings.length > 0) this.#narrow(cell, line);
    else if (this.#values >= SAMPLED_VALUES) return;
    this.#values++;
    if (this.readings.length > 0 || isTyped(cell)) this.#typedValues++;
    else this.#firstText ??= { line, cell };
  }

  /** The cell that keeps the column text though most of its cells have a type, such as a unit or a remark. */
  get spoiler(): Example | undefined {
    if (this.readings.length > 0 || this.#typedValues <= this.#values / 2) return undefined;
    return this.#firstText ?? this.#lastTried;
  }

  #narrow(cell: string, line: number): void {
    const values = new Set<string>();
    const fitting = this.readings.filter((reading) => {
      const value = reading.read(cell);
      if (value === undefined) return false;
      if (reading.kind === "number" && /[.e]/i.test(value)) this.#withFractions.add(reading);
      values.add(value);
      return true;
    });
    if (values.size > 1) this.dispute ??= { line, cell };
    this.readings = fitting;
    this.#lastTried = { line, cell };
  }

  /** The option that this column's cells prove right, such as `--decimal comma`. */
  get provenOption(): string | undefined {
    return this.readings.length === 1 ? this.readings[0].option : undefined;
  }

  /** Settles on one reading, preferring the earliest of `options`. Returns false if the column stays ambiguous. */
  settle(options: readonly string[]): boolean {
    if (this.#values === 0) this.readings = [];
    if (this.readings.length < 2) return true;
    const preferred = options.flatMap((option) => this.readings.filter((reading) => reading.option === option));
    if (this.dispute && preferred.length === 0) return false;
    this.readings = [preferred.at(0) ?? this.readings[0]];
    return true;
  }

  /** The cell as JSON, or nothing if it has no value. */
  toJson(cell: string): string | undefined {
    const reading = this.readings.at(0);
    if (cell === "" || (reading && meansNoValue(cell))) return undefined;
    const value = reading?.read(cell);
    if (reading === undefined || value === undefined) return JSON.stringify(cell);
    // A whole number in the first row would have the field mapped as a long, and every later fraction cut off.
    return this.#withFractions.has(reading) && !/[.e]/i.test(value) ? `${value}.0` : value;
  }
}
