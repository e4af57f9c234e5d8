import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setConfigDirectory } from "../../../node/analysis/word-files.js";
import { SHARD_REST_PERIODS, SHARDS_SPARED, startResting } from "../../../node/base/resting.js";
import type { Settings } from "../../../node/base/settings.js";
import { CompiledIndex } from "../../../node/engine/compiled-index.js";

function indexWith(settings: Settings): CompiledIndex {
  return new CompiledIndex({ name: "a", uuid: "a", settings, settingsVersion: 1, mapping: {}, mappingVersion: 1 });
}

test("an unused index gives up its mapping, unless that holds what it read from a file", () => {
  const config = mkdtempSync(join(tmpdir(), "trawl-words-"));
  setConfigDirectory(config);
  writeFileSync(join(config, "stop.txt"), "a");
  const pass = startResting();
  const plain = indexWith({});
  const worded = indexWith({
    "index.analysis.filter.f.type": "stop",
    "index.analysis.filter.f.stopwords_path": "stop.txt",
  });
  const before = [plain.mapping, worded.mapping];
  rmSync(config, { recursive: true });
  pass();
  for (let i = 0; i < SHARDS_SPARED; i++) void indexWith({}).mapping;
  for (let i = 0; i < SHARD_REST_PERIODS; i++) pass();
  expect([plain.mapping === before[0], worded.mapping === before[1]]).toEqual([false, true]);
});
