import { decodeLength } from "../../../engine/segment/length-norm.js";
import { allocate, f32, scratch, type Address } from "../../../kernels/heap.js";
import { fillInverseNorms } from "../../../kernels/scoring.js";
import type { Similarity } from "../../../mapping/similarity.js";

const { fround } = Math;
const LENGTH_BYTES = 256;
// The length that each byte stands for, as f32s, and the same for a field without norms.
const LENGTHS = allocate(4 * LENGTH_BYTES);
const ONES = allocate(4 * LENGTH_BYTES);
for (let byte = 0; byte < LENGTH_BYTES; byte++) f32[(LENGTHS >> 2) + byte] = decodeLength(byte);
f32.fill(1, ONES >> 2, (ONES >> 2) + LENGTH_BYTES);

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
    fillInverseNorms(hasNorms ? LENGTHS : ONES, k1, b, averageLength, this.inverseNorms);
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
