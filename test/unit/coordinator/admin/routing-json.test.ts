import { EMPTY_STATE, type IndexMetadata, type ShardCopy } from "../../../../node/cluster/cluster-state.js";
import { copiesOf, describeCopy, everyCopyOf } from "../../../../node/coordinator/admin/routing-json.js";

const index = { name: "logs", uuid: "u" } as IndexMetadata;

test.each(["initializing", "started"] as const)("a copy that moves is listed once while its target is %s", (state) => {
  const copies: ShardCopy[] = [
    { primary: true, state: "started", nodeId: "a", allocationId: "old" },
    { primary: false, state: "unassigned", unassignedReason: "NODE_LEFT", unassignedAt: 0, delayed: true },
    { primary: false, state, nodeId: "b", allocationId: "new", replaces: "old" },
  ];
  const cluster = { ...EMPTY_STATE, routing: new Map([["u", [copies]]]) };
  expect(copiesOf(cluster, [index]).map(describeCopy)).toMatchObject([
    { state: "RELOCATING", node: "a", relocating_node: "b", allocation_id: { id: "old", relocation_id: "new" } },
    { state: "UNASSIGNED", relocating_node: null, unassigned_info: { reason: "NODE_LEFT", delayed: true } },
  ]);
  expect(describeCopy(everyCopyOf(cluster, [index])[2])).toMatchObject({
    state: "INITIALIZING",
    primary: true,
    node: "b",
    relocating_node: "a",
  });
});
