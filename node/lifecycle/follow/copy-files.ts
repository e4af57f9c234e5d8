/** Fills a follower's primary with a commit of its leader's. */
import { TrawlError } from "../../base/errors.js";
import type { Throttle } from "../../cluster/throttle.js";
import type { FileChunk } from "../../engine/commit-transfer.js";
import { filesOf, type CommitPoint } from "../../engine/commit.js";
import { importCommit, type Filling } from "../../shards/shard-source.js";
import { COPIED_TERM } from "./follower-index.js";
import type { LeaderLink } from "./leader-link.js";

function unanswered(what: string): TrawlError {
  return new TrawlError(502, "remote_transport_exception", `the leader did not send ${what}`);
}

/** Whole files that an earlier attempt has left are used again. */
export async function copyFiles(link: LeaderLink, filling: Filling, throttle: Throttle): Promise<void> {
  const { point } = await link.read({ kind: "commit" }, (answer) => answer);
  if (!point) throw unanswered("a commit");
  const sizes = filesOf(point);
  async function* chunksOf(file: string): AsyncGenerator<FileChunk> {
    for (let offset = 0; offset < sizes.get(file)!;) {
      if (link.following.isPaused) throw new TrawlError(409, "illegal_state_exception", "following has been paused");
      const { bytes, checksum } = await link.read({ kind: "file", file, offset }, (answer) => answer);
      if (bytes.length === 0 || checksum === undefined) throw unanswered(`a part of [${file}]`);
      link.status.problem = undefined;
      yield { file, offset, bytes, checksum };
      offset += bytes.length;
      await throttle.take(bytes.length, link.signal);
    }
  }
  // The leader's terms and retries mean nothing in another index, so its history counts as one term.
  const adopted: CommitPoint = {
    generation: point.generation,
    maxSeqNo: point.maxSeqNo,
    segments: point.segments,
    terms: point.maxSeqNo < 0 ? [] : [[COPIED_TERM, 0]],
    requests: { forgottenBelow: 0, sessions: [] },
  };
  await link.noteTerms(point.terms, point.maxSeqNo);
  try {
    await importCommit(filling, adopted, chunksOf);
  } catch (error) {
    if (!filling.signal.aborted) await filling.shard.shut(true);
    throw error;
  }
}
