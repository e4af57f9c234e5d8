import { decodeLength } from "../../../engine/segment/length-norm.js";
import { f32, scratch, type Address } from "../../../kernels/heap.js";
import type { Similarity } from "../../../mapping/similarity.js";

const { fround } = Math;
const LENGTH_BYTES = 256;
const LENGTHS = Float32Array.from({ length: LENGTH_BYTES }, (_, byte) => decodeLength(byte));

/** What scoring needs to know of a text field. */
export interface ScoredField {
  readonly name: string;
  readonly bm25: Bm25;
  readonly hasFrequencies: boolean;
}

/** BM25 for one field. Every step rounds to float32 where Elasticsearch's does, so that scores agree to the bit. */
export class Bm25 {
  /** By length byte, as f32s: `1 / (k1 * (1 - b + b * length / averageLength))`. */
  readonly inverseNorms: Address = scratch(4 * LENGTH_BYTES);
  readonly k1: number;
  readonly b: number;
  readonly averageLength: number;

  constructor(
    readonly similarity: Similarity,
    readonly docCount: number,
    totalFrequency: number,
    hasNorms: boolean,
  ) {
    const k1 = (this.k1 = fround(similarity.k1));
    const b = (this.b = fround(similarity.b));
    const averageLength = (this.averageLength = fround(totalFrequency / docCount));
    const inverseNorm = (length: number): number =>
      1 / fround(k1 * fround(fround(1 - b) + fround(fround(b * length) / averageLength)));
    const table = this.inverseNorms >> 2;
    if (hasNorms) for (let byte = 0; byte < LENGTH_BYTES; byte++) f32[table + byte] = inverseNorm(LENGTHS[byte]);
    else f32.fill(inverseNorm(1), table, table + LENGTH_BYTES);
  }

  idf(docFrequency: number): number {
    return fround(Math.log(1 + (this.docCount - docFrequency + 0.5) / (docFrequency + 0.5)));
  }

  /** The score that endless occurrences tend to. A phrase has the frequencies of all its terms. */
  weight(boost: number, docFrequencies: readonly number[]): number {
    if (this.similarity.isBoolean) return fround(boost);
    let idf = 0;
    for (const docFrequency of docFrequencies) idf += this.idf(docFrequency);
    return fround(fround(boost * fround(1 + this.k1)) * fround(Math.max(0, idf)));
  }

  /** The score in a field that keeps neither frequencies nor lengths. */
  plainScore(weight: number): number {
    const saturation = fround(1 + f32[this.inverseNorms >> 2]);
    return fround(weight - fround(weight / saturation));
  }
}
