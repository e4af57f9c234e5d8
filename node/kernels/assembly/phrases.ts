// How often a phrase occurs in a document. `kernels/phrases.ts` says what each export does.
// A term at some position implies where its phrase starts. Such a start is an i64, and is kept positive by a bias.
import { Vector, vectorReserve } from "./bytes";
import { checkpoint, expectBytes } from "./callbacks";
import { sortEntries8 } from "./sorting";
import { Walker, firstPosition, hasPosition, walkerFrequency, walkerSeek, writePositions } from "./walker";

const START_BIAS: i64 = 1 << 32;
const SLOT_BYTES: usize = 24;
/** Their bytes are more than the heap has, and still fit a u32. */
const TOO_MANY_STARTS: u32 = 1 << 28;
const WORK_PER_CHECKPOINT: u32 = 1 << 20;

/** Slots and phrases are written by `kernels/phrases.ts`. */
@unmanaged
class Slot {
  /** Its position in the phrase. */
  offset: i32;
  /** The addresses of its terms' walkers. Slots with the same term have the same walker. */
  walkers: usize;
  walkersEnd: usize;
  /** Whether another slot has one of its terms. */
  hasRival: u32;
  /** With slop: the start that it stands on, and the end of its starts. */
  at: usize;
  end: usize;
}

@unmanaged
export class Phrase {
  slop: i32;
  /** Rarest first if there is no slop, and otherwise in the phrase's order. */
  slots: usize;
  slotsEnd: usize;
  starts: Vector;
  /** Whether every slot has one term. */
  isPlain: u32;
}

function slotAt(address: usize): Slot {
  return changetype<Slot>(address);
}

let work: u32 = 0;

/** A long phrase can take minutes in one document that repeats its words. */
function spend(bytes: u32): void {
  if ((work += bytes) < WORK_PER_CHECKPOINT) return;
  work = 0;
  checkpoint();
}

/** Moves the slot's walkers to a document, and returns how often its terms occur there. */
function enter(slot: Slot, doc: i32): i32 {
  let count = 0;
  for (let at = slot.walkers; at < slot.walkersEnd; at += 4) {
    const walker = load<Walker>(at);
    if (walkerSeek(walker, doc) == doc) count += walkerFrequency(walker);
  }
  return count;
}

/** After `enter`: writes the slot's ascending starts, and returns their end. */
function writeStarts(slot: Slot, doc: i32, out: usize): usize {
  const bias = START_BIAS - slot.offset;
  const first = load<Walker>(slot.walkers);
  return slot.walkersEnd - slot.walkers == 4 ? writePositions(first, bias, out) : mergeStarts(slot, doc, bias, out);
}

function mergeStarts(slot: Slot, doc: i32, bias: i64, out: usize): usize {
  let end = out;
  for (let at = slot.walkers; at < slot.walkersEnd; at += 4) {
    const walker = load<Walker>(at);
    if (load<i32>(walker.at) == doc) end = writePositions(walker, bias, end);
  }
  sortEntries8(out, (<u32>(end - out)) >> 3);
  for (let at = out + 8; at < end; at += 8) if (load<i64>(at) != load<i64>(out)) store<i64>((out += 8), load<i64>(at));
  return out + 8;
}

/** Makes room for `count` starts, and keeps the first `kept` bytes. */
function reserve(starts: Vector, kept: u32, count: u32): usize {
  const bytes = min(count, TOO_MANY_STARTS) << 3;
  if (kept + bytes > starts.capacity) expectBytes(<f64>kept + bytes);
  spend(bytes);
  starts.length = kept;
  return vectorReserve(starts, bytes);
}

export function phraseLeadPositions(phrase: Phrase, doc: i32): i32 {
  const slot = slotAt(phrase.slots);
  const count = enter(slot, doc);
  if (!count) return 0;
  const out = reserve(phrase.starts, 0, count);
  return (<i32>(writeStarts(slot, doc, out) - out)) >> 3;
}

/** Keeps the starts that are also among the others, and returns their end. */
function intersect(starts: usize, end: usize, others: usize, othersEnd: usize): usize {
  let out = starts;
  do {
    const start = load<i64>(starts);
    const other = load<i64>(others);
    store<i64>(out, start);
    out += usize(start == other) << 3;
    starts += usize(start <= other) << 3;
    others += usize(other <= start) << 3;
  } while (u32(starts < end) & u32(others < othersEnd));
  return out;
}

/** For slots of one term each, of which the first occurs once: whether the others stand where that implies. */
function followsLead(phrase: Phrase, lead: Walker, doc: i32): bool {
  const start = inline.always(firstPosition(lead)) - slotAt(phrase.slots).offset;
  for (let at = phrase.slots + SLOT_BYTES, end = phrase.slotsEnd; at < end; at += SLOT_BYTES) {
    const walker = load<Walker>(slotAt(at).walkers);
    const position = start + slotAt(at).offset;
    if (inline.always(walkerSeek(walker, doc)) != doc || !inline.always(hasPosition(walker, position))) return false;
  }
  return true;
}

function exactFrequency(phrase: Phrase, doc: i32): i32 {
  if (phrase.isPlain) {
    const lead = load<Walker>(slotAt(phrase.slots).walkers);
    if (inline.always(walkerSeek(lead, doc)) != doc) return 0;
    if (walkerFrequency(lead) == 1) return <i32>inline.always(followsLead(phrase, lead, doc));
  }
  return intersectSlots(phrase, doc);
}

function intersectSlots(phrase: Phrase, doc: i32): i32 {
  const starts = phrase.starts;
  let kept: u32 = 0;
  for (let at = phrase.slots; at < phrase.slotsEnd; at += SLOT_BYTES) {
    const count = enter(slotAt(at), doc);
    if (!count) return 0;
    const own = reserve(starts, kept, count);
    const end = writeStarts(slotAt(at), doc, own);
    const first = own - kept;
    kept = <u32>((kept ? intersect(first, own, own, end) : end) - first);
    if (!kept) return 0;
  }
  return kept >> 3;
}

// With slop, a phrase is counted as Elasticsearch counts it. Each slot stands on one of its starts. The slot with the
// earliest moves on until it has passed the next one; the tightest spread of starts on the way is one occurrence if it
// is within the slop, and adds `1 / (1 + spread)`. Two slots that share a term may not stand on the same position.

let latestStart: i64 = 0;

function startOf(slot: Slot): i64 {
  return load<i64>(slot.at);
}

function advance(slot: Slot): bool {
  if ((slot.at += 8) == slot.end) return false;
  latestStart = max(latestStart, startOf(slot));
  return true;
}

function shareTerm(a: Slot, b: Slot): bool {
  for (let own = a.walkers; own < a.walkersEnd; own += 4) {
    for (let other = b.walkers; other < b.walkersEnd; other += 4)
      if (load<usize>(own) == load<usize>(other)) return true;
  }
  return false;
}

/** The address of a slot that stands on the same position with the same term, or 0. */
function collision(phrase: Phrase, slot: Slot): usize {
  spend(<u32>(phrase.slotsEnd - phrase.slots));
  if (!slot.hasRival) return 0;
  for (let at = phrase.slots; at < phrase.slotsEnd; at += SLOT_BYTES) {
    const other = slotAt(at);
    if (other != slot && startOf(other) + other.offset == startOf(slot) + slot.offset && shareTerm(slot, other))
      return at;
  }
  return 0;
}

/** Of two slots on one position, the later in the phrase moves on. Tells whether positions remained. */
function separate(phrase: Phrase, moved: Slot): bool {
  for (let rival: usize; (rival = collision(phrase, moved));) {
    if (slotAt(rival).offset >= moved.offset) moved = slotAt(rival);
    if (!advance(moved)) return false;
  }
  return true;
}

function earliest(phrase: Phrase, except: usize): Slot {
  let found: usize = 0;
  for (let at = phrase.slots; at < phrase.slotsEnd; at += SLOT_BYTES) {
    if (at != except && (!found || startOf(slotAt(at)) < startOf(slotAt(found)))) found = at;
  }
  return slotAt(found);
}

/** Between two sloppy occurrences, some slot moves on to another of its positions. This is how often one can. */
export function mostSloppyOccurrences(phrase: Phrase, doc: i32): i32 {
  let most = 1;
  for (let at = phrase.slots; at < phrase.slotsEnd; at += SLOT_BYTES) {
    const count = enter(slotAt(at), doc);
    if (!count) return 0;
    most = min<i32>(most + count - 1, TOO_MANY_STARTS);
  }
  return most;
}

/** Puts each slot on its first free position, and tells whether there are enough. */
function placeSlots(phrase: Phrase, doc: i32): bool {
  const most = mostSloppyOccurrences(phrase, doc);
  if (!most) return false;
  let out = reserve(phrase.starts, 0, most + <u32>((phrase.slotsEnd - phrase.slots) / SLOT_BYTES));
  latestStart = 0;
  for (let at = phrase.slots; at < phrase.slotsEnd; at += SLOT_BYTES) {
    const slot = slotAt(at);
    slot.at = out;
    slot.end = out = writeStarts(slot, doc, out);
    latestStart = max(latestStart, startOf(slot));
  }
  for (let at = phrase.slots; at < phrase.slotsEnd; at += SLOT_BYTES) {
    while (collision(phrase, slotAt(at))) if (!separate(phrase, slotAt(at))) return false;
  }
  return true;
}

function sloppyFrequency(phrase: Phrase, doc: i32): f32 {
  let frequency: f32 = 0;
  for (let more = placeSlots(phrase, doc); more;) {
    const slot = earliest(phrase, 0);
    const nextStart = startOf(earliest(phrase, changetype<usize>(slot)));
    let spread = latestStart - startOf(slot);
    while ((more = advance(slot) && separate(phrase, slot)) && startOf(slot) <= nextStart) {
      spread = min(spread, latestStart - startOf(slot));
    }
    if (spread <= phrase.slop) frequency += <f32>(1 / (<f64>spread + 1));
  }
  return frequency;
}

export function phraseFrequency(phrase: Phrase, doc: i32): f32 {
  return phrase.slop ? sloppyFrequency(phrase, doc) : <f32>exactFrequency(phrase, doc);
}

export function phraseMatch(phrase: Phrase, start: i32, mask: usize, frequencies: usize, roughly: bool): i32 {
  let kept = 0;
  for (let base = 0; base < 4096; base += 64) {
    let left = load<u64>(mask + (base >> 3));
    if (!left) continue;
    for (let bits = left; bits; bits &= bits - 1) {
      const offset = base + <i32>ctz(bits);
      const frequency = roughly
        ? <f32>mostSloppyOccurrences(phrase, start + offset)
        : phraseFrequency(phrase, start + offset);
      store<f32>(frequencies + (offset << 2), frequency);
      left ^= (<u64>(frequency == 0)) << ctz(bits);
    }
    store<u64>(mask + (base >> 3), left);
    kept += <i32>popcnt(left);
  }
  return kept;
}
