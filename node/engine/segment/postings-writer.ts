/**
 * One term's postings: blocks of 128 documents, of which the last may be short, then a skip table if there are several.
 * Parts in brackets are only in text fields.
 *
 *   full  = [positionBits:u5 unused:u3] gaps:run [frequencies:run] [positions]
 *   run   = bits:u5 exceptionCount:u3 packed (index:u8 highBits:u8)*
 *   short = [positionBits:u5] lowBits:u5 (gap:rice [frequency:gamma])* [positions]
 *   skips = lastDoc:i32* end:u32* [impacts:u8×4*]
 *
 * A gap is the distance from the previous document less one. In a full block a frequency is stored less one too, and both
 * are packed in four interleaved lanes, with the high bits of the few largest kept apart. A position is the distance from
 * the previous one in its document. Positions are packed one after another at one width, so that any document's can be
 * read without the others'. `PostingsCursor` describes the impacts.
 */
import { ByteVector } from "../../kernels/byte-vector.js";
import { i32, scratch, u32, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";

/** Writers take occurrences as position (u32) and document (u32), which sort as one integer. */
export const OCCURRENCE_BYTES = 8;

/** Encodes one term after another into `out`. */
export class PostingsWriter {
  readonly out = ByteVector.scratch();
  readonly #encoder: Address = scratch(24);

  /** `norms` holds a text field's length bytes; it is 0 for a keyword. */
  constructor(norms: Address) {
    u32.set([norms, this.out.handle, ByteVector.scratch().handle], (this.#encoder >> 2) + 3);
    this.reset();
  }

  get docFrequency(): number {
    return u32[this.#encoder >> 2];
  }

  /** 0 for a keyword's only document, which the dictionary holds instead. */
  get bytes(): number {
    return u32[(this.#encoder >> 2) + 1];
  }

  get lastDoc(): number {
    return i32[(this.#encoder >> 2) + 2];
  }

  /** Encodes as many whole blocks as there are, and returns the first occurrence that is left. */
  addBlocks(occurrences: Address, end: Address): Address {
    return segmentKernels.postingsEncode(this.#encoder, occurrences, end, false);
  }

  finishTerm(occurrences: Address, end: Address): void {
    segmentKernels.postingsEncode(this.#encoder, occurrences, end, true);
    segmentKernels.postingsFinish(this.#encoder);
  }

  reset(): void {
    const state = this.#encoder >> 2;
    u32[state] = u32[state + 1] = 0;
    i32[state + 2] = -1;
  }
}
