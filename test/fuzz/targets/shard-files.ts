import { isDeepStrictEqual } from "node:util";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { isDamage, TrawlError } from "../../../node/base/errors.js";
import type { Json } from "../../../node/base/json.js";
import { runMerge } from "../../../node/engine/merge/merge-job.js";
import { HEADER_BYTES, seal, splitRecords } from "../../../node/engine/translog/translog-format.js";
import { verifyShard } from "../../../node/engine/verify-shard.js";
import type { Random } from "../../support/random.js";
import { DIRECTORY, request, SimulatedShard } from "../../support/simulated-shard.js";
import { JsonMutator, mutateBytes } from "../mutate.js";
import { accepts, type Target } from "../target.js";

interface Damage {
  readonly file: string;
  readonly bytes: Buffer;
  /** Its checksums have been made right again, so it may well read as other data. */
  readonly isResealed: boolean;
}

const SEALED_HEADER_BYTES = 12;
const mapping = { properties: { n: { type: "long" }, title: { type: "text" }, parts: { type: "nested" } } };
const document = (n: number) => request("index", `${n}`, { n, title: `cod ${n}`, parts: [{}, {}].slice(n % 3) });

/** A segment with deletes, and a log after it. */
const sample = new SimulatedShard({ mapping }).open();
await sample.write(Array.from({ length: 30 }, (_, n) => document(n)));
await sample.write([request("delete", "3"), request("delete", "4")]);
sample.writer.flush();
await sample.write([document(5), request("delete", "6"), document(30)]);
// Both of the log's marks now cover the batch before. Damage to one of them and to this batch is a torn write.
await sample.write([request("delete", "absent")]);
const FILES = new Map(sample.files().map((file) => [file, Buffer.from(sample.disk.contents(`${DIRECTORY}/${file}`))]));

/** Opens the shard, reads every document, and merges, which reads the rest. */
function readAll(files: ReadonlyMap<string, Buffer>, onLoaded?: (shard: SimulatedShard) => void): unknown {
  const shard = new SimulatedShard({ mapping });
  shard.disk.makeDirectory(DIRECTORY);
  for (const [file, bytes] of files) shard.disk.setContents(`${DIRECTORY}/${file}`, bytes);
  onLoaded?.(shard);
  shard.primaryTerm = sample.primaryTerm;
  shard.open();
  try {
    const { snapshot, writer, disk, memory } = shard;
    const options = { ...writer.storage.index.settings.segment, renewDictionary: true };
    const job = { path: `${DIRECTORY}/merged.seg`, sources: snapshot.segments, options, abort: new Int32Array(1) };
    if (job.sources.length > 0) runMerge(disk, { ...job, liveBytes: 0, isQuick: true }, memory);
    return Array.from({ length: 31 }, (_, n) => shard.get(`${n}`));
  } finally {
    void shard.writer.close(true);
  }
}

const EXPECTED = readAll(FILES);

function damageTo(pattern: RegExp, cases: number, reseal?: (random: Random, intact: Buffer) => Buffer): Target<Damage> {
  const [file, intact] = [...FILES].find(([name]) => pattern.test(name))!;
  return {
    cases,
    generate(random) {
      if (random.chance(0.02)) return { file, bytes: intact, isResealed: false };
      const isResealed = reseal !== undefined && random.chance(0.7);
      return { file, bytes: isResealed ? reseal(random, intact) : mutateBytes(random, intact), isResealed };
    },
    check({ bytes, isResealed }) {
      let problems: string[] = [];
      const read = (): void => {
        const found = readAll(
          new Map(FILES).set(file, bytes),
          ({ disk }) => ({ problems } = verifyShard(disk, DIRECTORY)),
        );
        if (!isResealed && !isDeepStrictEqual(found, EXPECTED)) throw new Error("damage was served");
      };
      // A log with right checksums may hold a document or a mapping that does not parse. That fails the shard too.
      const isAccepted = accepts(read, (error) => isDamage(error) || (isResealed && error instanceof TrawlError));
      if (!isAccepted && !isResealed && problems.length === 0) throw new Error("the offline check missed the damage");
      return isAccepted;
    },
  };
}

function withPayload(intact: Buffer, change: (payload: Buffer) => Uint8Array): Buffer {
  const payload = change(intact.subarray(SEALED_HEADER_BYTES));
  const bytes = Buffer.concat([intact.subarray(0, SEALED_HEADER_BYTES), payload]);
  bytes.writeUInt32LE(crc32(payload), 8);
  return bytes;
}

export const segmentFiles = damageTo(/\.seg$/, 150);

export const deleteFiles = damageTo(/\.del$/, 100, (random, intact) =>
  withPayload(intact, (payload) =>
    random.chance(0.3) ? mutateBytes(random, payload) : deflateRawSync(mutateBytes(random, inflateRawSync(payload))),
  ),
);

export const commitFiles = damageTo(/^commit$/, 150, (random, intact) =>
  withPayload(intact, (payload) => {
    if (random.chance(0.2)) return mutateBytes(random, payload);
    const commit = JSON.parse(payload.toString()) as Json;
    return Buffer.from(new JsonMutator([commit]).text(random, commit));
  }),
);

export const translogFiles = damageTo(/^translog/, 150, (random, intact) => {
  const end = intact.findLastIndex((byte) => byte !== 0) + 1;
  const records = splitRecords(intact.subarray(HEADER_BYTES, end), "the sample");
  const at = random.int(0, records.length - 1);
  const record = Buffer.concat([Buffer.alloc(8), mutateBytes(random, records[at].subarray(8))]);
  record.writeUInt32LE(record.length - 8, 4);
  return Buffer.concat([intact.subarray(0, HEADER_BYTES), ...records.with(at, seal(record))]);
});
