import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** The exports of `assembly/lexicon.ts`, where each is described. */
interface LexiconKernels {
  huffmanLengths(weights: Address, count: number, lengths: Address): void;

  lexiconTrainingBytes(): number;
  lexiconStartLearning(encoder: Address, room: Address): void;
  lexiconStartCounting(encoder: Address): void;
  lexiconWrite(encoder: Address, out: Address): void;

  lexiconEncoderBytes(): number;
  lexiconLoadEncoder(encoder: Address, lexicon: Address): void;
  lexiconEncode(encoder: Address, records: Address, bytes: number, codes: Address, out: Address): void;

  lexiconDecoderBytes(storedBytes: number, entryCount: number): number;
  lexiconLoadDecoder(decoder: Address, lexicon: Address): void;
  lexiconDecode(
    decoder: Address,
    block: Address,
    bytes: number,
    nth: number,
    room: Address,
    roomBytes: number,
    extent: Address,
  ): boolean;
}

export const lexiconKernels = kernelExports as LexiconKernels;
