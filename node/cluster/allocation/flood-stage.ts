import type { Round } from "./round.js";

/** Writes resume only with room to spare, so that the block does not come and go with every merge. */
export function hasRecoveredRoom(round: Round, nodeId: string): boolean {
  const usage = round.diskUsage.get(nodeId);
  if (!usage || round.isPast("flood_stage", nodeId)) return false;
  return !round.isPast("high", nodeId) || usage.availableBytes >= 2 * round.rules.reserve("flood_stage", usage);
}

/** Blocks writes to an index while a disk that holds part of it is past the flood stage. */
export function applyFloodStage(round: Round, name: string): void {
  const index = round.index(name);
  const holders = [...round.counts.ofIndex(index.uuid).keys()];
  const flooded = holders.some((id) =>
    index.flooded ? !hasRecoveredRoom(round, id) : round.isPast("flood_stage", id),
  );
  if (flooded !== !!index.flooded) round.setIndex({ ...index, flooded: flooded || undefined });
}
