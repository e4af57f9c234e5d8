import type { DiskSpace } from "../change.js";
import type { Round } from "./round.js";

/** Writes resume only with room to spare, so that the block does not come and go with every merge. */
export function hasRecoveredRoom(round: Round, disk: DiskSpace | undefined): boolean {
  if (!disk || round.isPast("flood_stage", disk)) return false;
  return !round.isPast("high", disk) || disk.availableBytes >= 2 * round.rules.reserve("flood_stage", disk);
}

/** Blocks writes to an index while a disk that holds part of it is past the flood stage. */
export function applyFloodStage(round: Round, name: string): void {
  const index = round.index(name);
  const blocks = (disk: DiskSpace | undefined): boolean =>
    index.flooded ? !hasRecoveredRoom(round, disk) : round.isPast("flood_stage", disk);
  const flooded = round
    .routing(name)
    .some((copies, shard) =>
      copies.some(({ nodeId }) => nodeId !== undefined && blocks(round.diskOf(nodeId, index.uuid, shard))),
    );
  if (flooded !== !!index.flooded) round.setIndex({ ...index, flooded: flooded || undefined });
}
