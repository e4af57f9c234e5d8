// One stream of bits that is being written and one that is being read, most significant bit first.

export class BitWriter {
  /** The first byte that is not yet full. Up to 8 bytes from it are overwritten. */
  static at: usize = 0;
  static pending: u64 = 0;
  static pendingBits: u32 = 0;

  @inline static start(at: usize): void {
    BitWriter.at = at;
    BitWriter.pending = 0;
    BitWriter.pendingBits = 0;
  }

  /** At most 56 bits. */
  @inline static write(value: u32, bits: u32): void {
    const total = BitWriter.pendingBits + bits;
    const pending = BitWriter.pending | ((<u64>value) << (64 - total));
    store<u64>(BitWriter.at, bswap<u64>(pending));
    BitWriter.at += total >> 3;
    BitWriter.pending = pending << (total & ~7);
    BitWriter.pendingBits = total & 7;
  }

  @inline static end(): usize {
    return BitWriter.at + <usize>(BitWriter.pendingBits > 0);
  }
}

export class BitReader {
  /** The next bit's address in memory, in bits. */
  static bit: u64 = 0;

  @inline static start(at: usize): void {
    BitReader.bit = (<u64>at) << 3;
  }

  /** Its first 57 bits are the stream's. */
  @inline static wordAt(bit: u64): u64 {
    return bswap<u64>(load<u64>(<usize>(bit >> 3))) << (bit & 7);
  }

  /** From 1 to 32 bits. */
  @inline static peek(bits: u32): u32 {
    return <u32>(BitReader.wordAt(BitReader.bit) >> (64 - bits));
  }

  @inline static read(bits: u32): u32 {
    const value = BitReader.peek(bits);
    BitReader.bit += bits;
    return value;
  }

  @inline static end(): usize {
    return <usize>((BitReader.bit + 7) >> 3);
  }
}
