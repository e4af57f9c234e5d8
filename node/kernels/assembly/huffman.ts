// Canonical Huffman codes: shorter codes come first, and those of one length are in the order of their symbols.
import { BitReader, BitWriter } from "./bit-stream";
import { allocate, release } from "./heap";
import { sortEntries8 } from "./sorting";

const MAX_BITS: u32 = 20;
/** By length from 1, as i32s: the least 20 bits that start a longer code; then what turns a code into its rank. */
export const DECODING_TABLE_BYTES: u32 = 8 * MAX_BITS;
const BIASES = 4 * MAX_BITS;
/** By length from 1. */
const NEXT_CODES = memory.data(4 * MAX_BITS);

/** Per node: weight (u64), then parent (u32) and depth (u32). Leaves come first, lightest first. */
function buildTree(nodes: usize, leaves: u32): u32 {
  const firstJoined = nodes + (leaves << 4);
  const root = nodes + ((2 * leaves - 2) << 4);
  // Joined nodes come into being in ascending order too, so two queues do the work of a heap.
  for (let node = firstJoined, leaf = nodes, joined = firstJoined; node <= root; node += 16) {
    let weight: u64 = 0;
    for (let child = 0; child < 2; child++) {
      const isLeaf = leaf < firstJoined && (joined == node || load<u64>(leaf) <= load<u64>(joined));
      const lightest = isLeaf ? leaf : joined;
      if (isLeaf) leaf += 16;
      else joined += 16;
      weight += load<u64>(lightest);
      store<u32>(lightest, node, 8);
    }
    store<u64>(node, weight);
  }
  let deepest: u32 = 0;
  store<u32>(root, 0, 12);
  for (let node = root - 16; node >= nodes; node -= 16) {
    const depth = load<u32>(load<u32>(node, 8), 12) + 1;
    store<u32>(node, depth, 12);
    deepest = max(deepest, depth);
  }
  return deepest;
}

/** From u32 weights, as bytes. Rare symbols count as more frequent than they are, until no code is too long. */
export function huffmanLengths(weights: usize, count: u32, lengths: usize): void {
  const order = allocate(count << 3);
  const nodes = allocate(count << 5);
  let total: u64 = 0;
  for (let symbol: u32 = 0; symbol < count; symbol++) {
    const weight = <u64>load<u32>(weights + (symbol << 2));
    store<u64>(order + (symbol << 3), (weight << 32) | symbol);
    total += weight;
  }
  sortEntries8(order, count);
  for (let least = (total >> MAX_BITS) + 1; ; least += (least >> 1) + 1) {
    for (let i: u32 = 0; i < count; i++) store<u64>(nodes + (i << 4), max<u64>(least, load<u32>(order + (i << 3), 4)));
    if (buildTree(nodes, count) <= MAX_BITS) break;
  }
  for (let i: u32 = 0; i < count; i++) {
    store<u8>(lengths + load<u32>(order + (i << 3)), max<u32>(1, load<u32>(nodes + (i << 4), 12)));
  }
  release(nodes);
  release(order);
}

export class Huffman {
  /** Begins handing out the codes of these lengths, and fills a decoding table unless it is 0. */
  static start(lengths: usize, count: u32, table: usize, firstRank: u32): void {
    memory.fill(NEXT_CODES, 0, 4 * MAX_BITS);
    for (let symbol: u32 = 0; symbol < count; symbol++) Huffman.nextCode(load<u8>(lengths + symbol));
    for (let i: u32 = 0, code: u32 = 0, rank = firstRank; i < MAX_BITS; i++) {
      const codes = load<u32>(NEXT_CODES + (i << 2));
      store<u32>(NEXT_CODES + (i << 2), code);
      if (table) {
        store<u32>(table + (i << 2), (code + codes) << (MAX_BITS - 1 - i));
        store<u32>(table + (i << 2), rank - code, BIASES);
      }
      rank += codes;
      code = (code + codes) << 1;
    }
  }

  /** The next symbol's code × 32 + its length. */
  static nextCode(bits: u32): u32 {
    const next = NEXT_CODES + ((bits - 1) << 2);
    store<u32>(next, load<u32>(next) + 1);
    return ((load<u32>(next) - 1) << 5) | bits;
  }

  /** What `read` will return for the next symbol. */
  static nextRank(bits: u32, table: usize): u32 {
    return (Huffman.nextCode(bits) >> 5) + load<u32>(table + ((bits - 1) << 2), BIASES);
  }

  @inline static write(code: u32): void {
    BitWriter.write(code >> 5, code & 31);
  }

  /** Counting the limits needs no table of codes, so a cache miss on one symbol does not hold up the next. */
  @inline static read(table: usize): u32 {
    const next = BitReader.peek(MAX_BITS);
    const all = i32x4.splat(next);
    const short = i16x8.narrow_i32x4_s(i32x4.gt_s(v128.load(table), all), i32x4.gt_s(v128.load(table, 16), all));
    const long = i16x8.narrow_i32x4_s(i32x4.gt_s(v128.load(table, 32), all), i32x4.gt_s(v128.load(table, 48), all));
    const longest = i32x4.bitmask(i32x4.gt_s(v128.load(table, 64), all));
    const extraBits = <u32>ctz(i8x16.bitmask(i8x16.narrow_i16x8_s(short, long)) | (longest << 16));
    BitReader.bit += extraBits + 1;
    return (next >> (MAX_BITS - 1 - extraBits)) + load<u32>(table + (extraBits << 2), BIASES);
  }
}
