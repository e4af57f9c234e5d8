// Bugs that the simulator has to catch. Each turns expressions of the node's source, marked with « », into others.
// Spacing does not matter. An edit whose text is not found exactly once fails the test.
const GROUP = "shards/replication/replication-group.ts";

export const PLANTED_BUGS = {
  "the primary acknowledges without waiting for its replicas": [
    [GROUP, "«this.#waiters[0].round <= confirmedRound»", "true"],
  ],
  "the primary acknowledges before a lost replica's removal is committed": [
    [GROUP, "const hasAbsent = «this.#absentCopies().length > 0»", "false"],
  ],
  "the primary gives up on a silent replica by itself": [
    [GROUP, "awaited.map((feed) => «feed.confirmedRound»)", "feed.failure ? Infinity : feed.confirmedRound"],
  ],
  "a copy joins the in-sync set before it has caught up": [
    [GROUP, "for (const feed of «awaited») if", "feeds"],
    [GROUP, "const isCandidate = «feed.hasCaughtUp && feed.hasSafeCommit»", "true"],
  ],
  "the global checkpoint is not sent when writes stop": [
    [GROUP, "«this.#checkpointSync.set(CHECKPOINT_SYNC_MILLIS)»", "undefined"],
  ],
  "a write is acknowledged before it is synced": [
    ["engine/shard-writer.ts", "if («this.#index.settings.asyncSyncMillis === undefined»)", "false"],
  ],
  "the local checkpoint counts operations that are not synced": [
    ["engine/shard-storage.ts", "«this.commit.maxSeqNo + this.translog.syncedOperationCount»", "this.maxSeqNo"],
  ],
  "a replica keeps operations that its new primary lacks": [
    ["engine/recovery.ts", "hasDiverged = «primary !== undefined» &&", "false"],
  ],
  "a retry is applied again": [["engine/request-table.ts", "if («results !== undefined») return", "false"]],
  "a commit is renamed into place before it is synced": [["engine/commit.ts", "«file.sync()»", "undefined"]],
  "a deposed primary may drop its successor": [["cluster/allocation/copy-changes.ts", "return «isCurrent» ?", "true"]],
  "a copy that is not in sync becomes the primary": [
    [
      "cluster/allocation/choose-node.ts",
      "const holders = «group.inSync».flatMap",
      "[...round.nodes.keys()].map((nodeId) => ({ nodeId }))",
    ],
    ["cluster/allocation/deciders/source.ts", 'if («need !== "reopen"» ||', "true"],
  ],
  "a node deletes the data of a copy that is in sync": [
    ["shards/local-shards.ts", 'copies?.every((copy) => «copy.state === "started"» &&', "true"],
    ["shards/local-shards.ts", "every((entry) => «entry.nodeId !== nodeId»)", "true"],
  ],
  "a promotion keeps the term": [
    ["cluster/allocation/shard-group.ts", "{ ...group, copies, term: «group.term + 1» }", "group.term"],
  ],
  "the in-sync sets of a restored backup are trusted": [
    ["cluster/membership/new-epoch.ts", "inSync: «index.inSync.map(() => UNKNOWN_COPIES)»,", "index.inSync"],
  ],
  "a master commits without comparing the election key": [
    [
      "cluster/etcd/etcd-state-store.ts",
      "const conditions = [«this.#term.fence»,",
      "{ key: HEAD, modRevision: this.#headRevision }",
    ],
  ],
};

/** The source with each of its bugs behind a test of `globalThis.plantedBug`, so that one process can try them all. */
export function plant(file, source) {
  for (const [name, edits] of Object.entries(PLANTED_BUGS)) {
    for (const [, marked, bug] of edits.filter((edit) => edit[0] === file)) {
      const [before, expression, after] = marked.split(/[«»]/).map(loosely);
      const pattern = new RegExp(`(${before}\\s*)(${expression})(\\s*${after})`, "g");
      if (source.match(pattern)?.length !== 1)
        throw new Error(`"${name}" no longer applies to node/${file}: ${marked}`);
      source = source.replace(pattern, `$1(globalThis.plantedBug === ${JSON.stringify(name)} ? ${bug} : $2)$3`);
    }
  }
  return source;
}

function loosely(text) {
  return [...text.replace(/\s/g, "")].map((character) => character.replace(/\W/, "\\$&")).join("\\s*");
}
