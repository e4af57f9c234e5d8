// Makes a lexicon. The encoder runs over a sample twice: first it learns entries, and then it counts their uses.
import { Vector, bytesCopy, vectorAppend } from "./bytes";
import { allocate, release } from "./heap";
import { huffmanLengths } from "./huffman";
import { END_OF_SOURCE, ESCAPE, Header, LETTER_CODES, SHAPE, VALUE } from "./lexicon-format";
import {
  Entry,
  GLUE,
  LEARNT_TEXT_BYTES,
  Lexicon,
  MAX_SLOTS,
  MAX_TRAINED_ENTRIES,
  SIGHTING_BYTES,
  SLOT_BYTES,
} from "./lexicon-table";
import { sortEntries8 } from "./sorting";
import { Scanner } from "./source-scanner";

const MAX_NUMBER_DIGITS: u32 = 16;
const FORESEEN_DIGITS: u32 = 3;
const NUMBER_SHAPE = memory.data(MAX_NUMBER_DIGITS + FORESEEN_DIGITS + 16);

export function lexiconTrainingBytes(): u32 {
  return SIGHTING_BYTES + LEARNT_TEXT_BYTES;
}

export function lexiconStartLearning(lexicon: Lexicon, room: usize): void {
  lexicon.clear(MAX_SLOTS);
  memory.fill(room, 0, SIGHTING_BYTES);
  memory.fill(lexicon.longest, 255, 512);
  lexicon.isTraining = true;
  lexicon.sightings = room;
  lexicon.freeText = room + SIGHTING_BYTES;
  lexicon.freeTextEnd = lexicon.freeText + LEARNT_TEXT_BYTES;
  lexicon.addGlue(lexicon.addContext(), 0, 0);
  lexicon.addGlue(END_OF_SOURCE, 0, 0);
}

function entryAt(lexicon: Lexicon, slot: u32): Entry {
  return changetype<Entry>(lexicon.slots + slot * SLOT_BYTES);
}

function kindOf(entry: Entry): u32 {
  return (entry.key >> 8) & 7;
}

function contextOf(entry: Entry): u32 {
  return (entry.key >> 23) & 255;
}

export function lexiconStartCounting(lexicon: Lexicon): void {
  lexicon.sightings = 0;
  memory.fill(lexicon.letters, 0, 4 * LETTER_CODES);
  memory.fill(lexicon.longest, 0, 512);
  for (let slot: u32 = 0; slot < MAX_SLOTS; slot++) {
    const entry = entryAt(lexicon, slot);
    if (kindOf(entry) < GLUE) entry.code = 0;
    if (kindOf(entry) != VALUE && kindOf(entry) != SHAPE) continue;
    const longest = lexicon.longest + (contextOf(entry) << 1) + <u32>(kindOf(entry) == SHAPE);
    store<u8>(longest, max<u32>(load<u8>(longest), entry.key & 255));
  }
}

/** Lists the entries that are worth keeping, by context and then by their first bytes, and returns how many. */
function listEntries(lexicon: Lexicon, list: usize): u32 {
  let count: u32 = 0;
  for (let slot: u32 = 0; slot < MAX_SLOTS; slot++) {
    const entry = entryAt(lexicon, slot);
    if (!entry.key || kindOf(entry) >= GLUE) continue;
    if (entry.code < 2 && !entry.successors && kindOf(entry) != ESCAPE) continue;
    const order = ((<u64>contextOf(entry)) << 56) | ((bswap<u64>(entry.headLow) >> 24) << 16);
    store<u64>(list + (count++ << 3), order | slot);
  }
  sortEntries8(list, count);
  return count;
}

/** Counters outgrow any sample, so the shape of a whole number also gets longer forms. Borrowed digits mark a counter. */
function foreseeLongerNumbers(lexicon: Lexicon, entry: Entry): void {
  const length = entry.key & 255;
  if (
    kindOf(entry) != SHAPE ||
    length > MAX_NUMBER_DIGITS ||
    <u32>popcnt(Scanner.digitBits(entry.text, length)) < length
  )
    return;
  const first = load<u8>(entry.text);
  memory.fill(NUMBER_SHAPE, first, FORESEEN_DIGITS);
  for (let more: u32 = 1; more <= FORESEEN_DIGITS; more++) {
    bytesCopy(NUMBER_SHAPE + more, entry.text, length);
    const longer = lexicon.findText(entry.key + more, NUMBER_SHAPE);
    if (!longer.key && !lexicon.addCopy(longer, entry.key + more, NUMBER_SHAPE, MAX_TRAINED_ENTRIES)) return;
    longer.code = max(longer.code, first == 49 ? entry.code >> more : 2);
  }
}

function writeContext(lexicon: Lexicon, list: usize, count: u32, out: Vector): void {
  store<u32>(vectorAppend(out, 4), count);
  const weights = allocate(count << 2);
  for (let i: u32 = 0; i < count; i++) {
    // An entry that was seen seldom was chosen for its luck, and will be rarer in other documents.
    const uses = entryAt(lexicon, load<u16>(list + (i << 3))).code;
    store<u32>(weights + (i << 2), max<u32>(uses << 2, 4) - 3);
  }
  huffmanLengths(weights, count, vectorAppend(out, count));
  release(weights);
  for (let i: u32 = 0; i < count; i++) {
    const entry = entryAt(lexicon, load<u16>(list + (i << 3)));
    const at = vectorAppend(out, 3 + (entry.key & 255));
    store<u32>(at, entry.key & 0x7fffff);
    bytesCopy(at + 3, entry.text, entry.key & 255);
  }
}

export function lexiconWrite(lexicon: Lexicon, out: Vector): void {
  const list = allocate(MAX_SLOTS << 3);
  const header = changetype<Header>(vectorAppend(out, offsetof<Header>()));
  for (let i: u32 = 0, count = listEntries(lexicon, list); i < count; i++) {
    foreseeLongerNumbers(lexicon, entryAt(lexicon, load<u16>(list + (i << 3))));
  }
  const entryCount = listEntries(lexicon, list);
  header.glueCount = lexicon.glueCount;
  header.contextCount = lexicon.contextCount;
  header.entryCount = entryCount;
  for (let letter: u32 = 0; letter < LETTER_CODES; letter += 256) {
    huffmanLengths(lexicon.letters + (letter << 2), 256, vectorAppend(out, 256));
  }
  for (let number: u32 = 0; number < lexicon.glueCount; number++) {
    const glue = <usize>load<u32>(lexicon.glues + (number << 2));
    const length = 2 + <u32>load<u8>(glue, 1);
    bytesCopy(vectorAppend(out, length), glue, length);
  }
  for (let first: u32 = 0, end: u32 = 0; first < entryCount; first = end) {
    while (end < entryCount && load<u8>(list + (end << 3), 7) == load<u8>(list + (first << 3), 7)) end++;
    writeContext(lexicon, list + (first << 3), end - first, out);
  }
  release(list);
}
