/** What must hold at every moment, judged from the world as it is rather than as the operator saw it. */
import assert from "node:assert/strict";
import { isTerminating } from "../../../../../operator/plan/object-state.js";
import type { Step } from "../../../../../operator/plan/step.js";
import { CLUSTER_ID_ANNOTATION, ordinalOf } from "../../../../../operator/resources/names.js";
import type { Store } from "./store.js";
import type { Trawl } from "./trawl.js";

export class Safety {
  /** Off once a scenario has destroyed a last copy on purpose. */
  expectsAllData = true;
  /** The pod that the operator last took out of service, until it is back. */
  #takenDown?: { readonly name: string; readonly uid?: string };

  constructor(
    private readonly store: Store,
    private readonly trawl: Trawl,
  ) {}

  checkWorld(): void {
    const { store, trawl } = this;
    for (const { index, number, inSync } of this.expectsAllData ? trawl.shards.all : []) {
      const isKept = inSync.length === 0 || inSync.some((volume) => trawl.volumes.has(volume));
      assert.ok(isKept, `the last copy of [${index}][${number}] was lost`);
    }
    const ids = store
      .list("PersistentVolumeClaim")
      .map(({ metadata }) => metadata.annotations?.[CLUSTER_ID_ANNOTATION]);
    assert.ok(
      ids.every((id) => id === undefined || id === trawl.clusterId),
      "a claim bears another cluster's id",
    );
    const isServing = [...trawl.processes.values()].some(({ tier, hasJoined }) => tier === "coordinator" && hasJoined);
    assert.ok(
      !isServing || ids.length === 0 || ids.includes(trawl.clusterId),
      "clients can write before the id is recorded",
    );
    const { name = "", uid } = this.#takenDown ?? {};
    if (!this.#isWanted(name) || (this.#works(name) && store.get("Pod", name)?.metadata.uid !== uid))
      this.#takenDown = undefined;
  }

  /** Call it before a step, and what it returns after. */
  watch(step: Step): () => void {
    const { trawl } = this;
    const hadQuorum = this.#keepsQuorum() && trawl.voters.length > 1;
    const stopped = this.#stoppedBy(step).filter((name) => this.#works(name));
    return () => {
      if (hadQuorum && step.reason !== "Restoring") {
        assert.ok(this.#keepsQuorum(stopped), `etcd lost its quorum by: ${step.message}`);
      }
      for (const name of stopped) this.#checkStop(name, step);
    };
  }

  #checkStop(name: string, step: Step): void {
    const { trawl } = this;
    const { id, tier } = trawl.processes.get(name)!;
    const [lastCopy, unreplicated] = trawl.shards.mayStop(id);
    assert.equal(lastCopy.decision, "YES", `${lastCopy.explanation} went dark by: ${step.message}`);
    const isReplaced = step.reason === "ReplacingVolume" || step.kind !== "delete";
    assert.ok(isReplaced || !trawl.shards.draining.has(id), `${name} was restarted while it was being drained`);
    if (step.kind !== "delete") {
      assert.equal(unreplicated.decision, "YES", `${name} was scaled away with ${unreplicated.explanation}`);
      return;
    }
    assert.ok(!this.#takenDown, `${this.#takenDown?.name} was still down at: ${step.message}`);
    this.#takenDown = { name, uid: step.target.uid };
    const serving = [...trawl.processes.values()].filter((other) => other.tier === tier && this.#works(other.name));
    assert.ok(tier !== "coordinator" || serving.length > 0, `no coordinator was left by: ${step.message}`);
  }

  #stoppedBy(step: Step): string[] {
    if (step.kind === "delete") return step.target.kind === "Pod" ? [step.target.name] : [];
    const set =
      step.kind === "apply"
        ? step.object
        : step.kind === "patch"
          ? { metadata: step.target, ...step.patch }
          : undefined;
    const replicas = (set as { spec?: { replicas?: number } } | undefined)?.spec?.replicas;
    if (!set || replicas === undefined) return [];
    const pods = [...this.trawl.processes.keys()];
    return pods.filter((name) => name.startsWith(`${set.metadata.name}-`) && ordinalOf(name) >= replicas);
  }

  #keepsQuorum(without: readonly string[] = []): boolean {
    const { trawl, store } = this;
    const staying = trawl.voters.filter(
      (member) => trawl.runs(member) && !without.includes(member.pod) && !isTerminating(store.get("Pod", member.pod)),
    );
    return 2 * staying.length > trawl.voters.length;
  }

  #works(name: string): boolean {
    const isRemoved = name.includes("master") && !this.trawl.voters.some(({ pod }) => pod === name);
    return this.trawl.isJoined(name) && !isRemoved && !isTerminating(this.store.get("Pod", name));
  }

  #isWanted(name: string): boolean {
    const spec = this.store.get("SearchCluster", "logs")?.spec;
    const tiers = {
      master: spec?.masters,
      hot: spec?.data.hot,
      warm: spec?.data.warm,
      coordinator: spec?.coordinators,
    };
    return ordinalOf(name) < (tiers[name.split("-")[1] as keyof typeof tiers]?.replicas ?? 0);
  }
}
