import { millisPerSample, type Place, type ThreadSamples } from "../../coordinator/admin/thread-samples.js";

export interface CallTree extends Place {
  ownMillis: number;
  totalMillis: number;
  readonly children: Map<string, CallTree>;
}

function leaf({ name, file, line }: Place): CallTree {
  return { name, file, line, ownMillis: 0, totalMillis: 0, children: new Map() };
}

function childOf(parent: CallTree, call: Place): CallTree {
  const key = `${call.name} ${call.file}:${call.line}`;
  if (!parent.children.has(key)) parent.children.set(key, leaf(call));
  return parent.children.get(key)!;
}

function addUp(tree: CallTree): number {
  tree.totalMillis = [...tree.children.values()].reduce((sum, child) => sum + addUp(child), tree.ownMillis);
  return tree.totalMillis;
}

/** The busy time of all threads as one tree, whose first level is the threads. */
export function callTree(threads: readonly ThreadSamples[]): CallTree {
  const root = leaf({ name: "(root)", file: "", line: 0 });
  for (const thread of threads) {
    const base = childOf(root, { name: `thread ${thread.name}`, file: "", line: 0 });
    const weight = millisPerSample(thread);
    const placed: CallTree[] = [];
    for (const call of thread.calls) {
      const tree = childOf(placed[call.parent] ?? base, call);
      tree.ownMillis += call.ownSamples * weight;
      placed.push(tree);
    }
  }
  addUp(root);
  return root;
}

/** The heaviest first. */
export function callees({ children }: CallTree): CallTree[] {
  return [...children.values()].sort((a, b) => b.totalMillis - a.totalMillis);
}
