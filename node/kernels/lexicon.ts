import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** The exports of `assembly/lexicon.ts`, where each is described. */
interface LexiconKernels {
  lexiconEncoderBytes(): number;
  lexiconClear(encoder: Address): void;
  lexiconAdd(encoder: Address, text: Address, length: number, code: number, codeBits: number): void;
  lexiconEntryLength(encoder: Address, entry: number): number;
  lexiconEntryText(encoder: Address, entry: number): Address;
  lexiconGrow(encoder: Address, text: Address, bytes: number, threshold: number, pairCounts: Address): void;
  lexiconCount(encoder: Address, text: Address, bytes: number, uses: Address): number;
  lexiconEncode(encoder: Address, text: Address, bytes: number, out: Address): Address;
  lexiconDecodedBytes(block: Address): number;
  lexiconDecode(decoder: Address, block: Address, out: Address): void;
}

export const lexiconKernels = kernelExports as LexiconKernels;
