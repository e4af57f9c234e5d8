import { bytes, i32, scratch, u8, withScratch, zeroedScratch, type Address } from "../../kernels/heap.js";
import { lexiconKernels } from "../../kernels/lexicon.js";
import { codeLengths } from "./huffman.js";
import { MAX_CODE_BITS, serializeLexicon } from "./lexicon.js";

/** Entries are spelt as Latin-1 here. */
const SINGLE_BYTES = Array.from({ length: 256 }, (_, value) => String.fromCharCode(value));
const MAX_ENTRIES = 32_768;
const PAIR_COUNT_BYTES = 4 << 20;
const BOILERPLATE_USES = 32;

/**
 * Each round reads a share of the sample, joins neighbours that it sees often enough, and then drops the entries that
 * longer ones have made rare. The strict early rounds find the boilerplate whole, before chance neighbours can split it.
 */
const ROUNDS = [
  { share: 0.05, joinAt: 32, keepAt: 16 },
  { share: 0.3, joinAt: 24, keepAt: 12 },
  { share: 1, joinAt: 6, keepAt: 4 },
];

type Uses = readonly (readonly [entry: string, count: number])[];

/** A lexicon for text like the sample's. */
export function trainLexicon(sample: Address, sampleBytes: number): Buffer {
  return withScratch(() => {
    const encoder = scratch(lexiconKernels.lexiconEncoderBytes());
    const pairCounts = scratch(PAIR_COUNT_BYTES);
    let uses: Uses = [];
    for (const { share, joinAt, keepAt } of ROUNDS) {
      const length = Math.ceil(share * sampleBytes);
      load(
        encoder,
        uses.map(([entry]) => entry),
      );
      u8.fill(0, pairCounts, pairCounts + PAIR_COUNT_BYTES);
      lexiconKernels.lexiconGrow(encoder, sample, length, joinAt, pairCounts);
      uses = countUses(encoder, sample, length).filter(([, count]) => count >= keepAt);
    }
    const boilerplate = uses.filter(([, count]) => count >= BOILERPLATE_USES);
    load(encoder, [...uses.map(([entry]) => entry), ...boilerplate.flatMap(([entry]) => fallbacksOf(entry))]);
    uses = countUses(encoder, sample, sampleBytes);
    const lengths = codeLengths(
      uses.map(([, count]) => count),
      MAX_CODE_BITS,
    );
    return serializeLexicon(uses.map(([entry], i) => ({ text: Buffer.from(entry, "latin1"), codeBits: lengths[i] })));
  });
}

/** Boilerplate grows over whatever is constant in the sample, such as today's date. Its parts serve once that changes. */
function fallbacksOf(entry: string): string[] {
  const cuts = [...entry.matchAll(/"?:"?|",|-/g)].map((mark) => mark.index + mark[0].length);
  return cuts.flatMap((cut) => [entry.slice(0, cut), entry.slice(cut)]).filter((part) => part.length > 3);
}

function load(encoder: Address, entries: readonly string[]): void {
  lexiconKernels.lexiconClear(encoder);
  const text = scratch(64);
  for (const entry of [...new Set([...SINGLE_BYTES, ...entries])].slice(0, MAX_ENTRIES)) {
    lexiconKernels.lexiconAdd(encoder, text, bytes.write(entry, text, "latin1"), 0, 0);
  }
}

function countUses(encoder: Address, sample: Address, length: number): Uses {
  const counts = zeroedScratch(4 * MAX_ENTRIES);
  return Array.from({ length: lexiconKernels.lexiconCount(encoder, sample, length, counts) }, (_, entry) => {
    const text = lexiconKernels.lexiconEntryText(encoder, entry);
    const end = text + lexiconKernels.lexiconEntryLength(encoder, entry);
    return [bytes.toString("latin1", text, end), i32[(counts >> 2) + entry]];
  });
}
