import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringifyJson } from "../../node/base/json.js";
import { localDisk } from "../../node/base/local-disk.js";
import { SegmentBuffer } from "../../node/engine/segment/segment-buffer.js";
import { openSegment } from "../../node/engine/segment/segment-reader.js";
import { WINDOW_BYTES } from "../../node/engine/segment/segment.js";
import { compileMapping } from "../../node/mapping/compile-mapping.js";
import { mergeMapping } from "../../node/mapping/merge-mapping.js";
import { ParsedDocument } from "../../node/mapping/parsed-document.js";

/**
 * A `ShardReader` over real segments, one for each non-empty list of documents. Ids and sequence numbers count from
 * `firstId` in the order given. The files are gone when this returns, and stay readable while they are open.
 */
export function buildShard({
  mapping = {},
  settings = {},
  segments,
  deleted = [],
  indexSort = [],
  shard = 0,
  firstId = 0,
}) {
  const directory = mkdtempSync(join(tmpdir(), "trawl-shard-"));
  let mappingJson = mergeMapping({}, mapping, settings);
  let compiled = compileMapping(mappingJson, settings);
  const parsed = new ParsedDocument();
  let seqNo = firstId;

  function writeSegment(documents, index) {
    const buffer = new SegmentBuffer();
    for (const json of documents) {
      const source = Buffer.from(stringifyJson(json));
      const document = { id: String(seqNo), routing: undefined, version: 1, seqNo: seqNo++, primaryTerm: 1, source };
      for (let addition; (addition = compiled.parseDocument(document, parsed));) {
        mappingJson = mergeMapping(mappingJson, addition, settings);
        compiled = compileMapping(mappingJson, settings);
      }
      buffer.add(parsed, document);
    }
    const path = join(directory, `${index}.seg`);
    buffer.write(localDisk, path, { codec: "default", sort: indexSort });
    buffer.release();
    return openSegment(localDisk, path);
  }

  function withDeletes(segment) {
    const roots = [...new Set(deleted)].flatMap((id) => segment.findId(id));
    const bits = new Uint8Array(segment.windowCount * WINDOW_BYTES);
    for (const root of roots) {
      for (let doc = segment.firstNested(root); doc <= root; doc++) bits[doc >> 3] |= 1 << (doc & 7);
    }
    return { segment, deleted: roots.length > 0 ? bits : undefined, deletedRoots: roots.length };
  }

  try {
    const live = segments
      .filter((documents) => documents.length > 0)
      .map(writeSegment)
      .map(withDeletes);
    return { indexName: "test", indexUuid: "test-uuid", shard, settings, mapping: compiled, indexSort, segments: live };
  } finally {
    rmSync(directory, { recursive: true });
  }
}
