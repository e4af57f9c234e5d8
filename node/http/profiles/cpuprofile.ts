import type { JsonObject } from "../../base/json.js";
import { callees, type CallTree } from "./call-tree.js";

/** V8's `.cpuprofile`. It has one time line, so the stacks are laid end to end, each as one sample of its whole weight. */
export function cpuprofile(root: CallTree): JsonObject {
  const nodes: JsonObject[] = [];
  const samples: number[] = [];
  // Each is the time before its sample, which is the weight of the sample before.
  const timeDeltas = [0];
  const visit = (tree: CallTree): number => {
    const id = nodes.length + 1;
    const children: number[] = [];
    const callFrame = {
      functionName: tree.name,
      scriptId: "0",
      url: tree.file,
      lineNumber: tree.line - 1,
      columnNumber: -1,
    };
    nodes.push({ id, callFrame, children });
    if (tree.ownMillis > 0) {
      samples.push(id);
      timeDeltas.push(Math.round(1000 * tree.ownMillis));
    }
    for (const callee of callees(tree)) children.push(visit(callee));
    return id;
  };
  // A last sample, of the root, ends the one before it.
  const rootId = visit(root);
  samples.push(rootId);
  return { nodes, startTime: 0, endTime: timeDeltas.reduce((sum, each) => sum + each), samples, timeDeltas };
}
