/** Trawl's processes, their volumes, and etcd's membership. */
import assert from "node:assert/strict";
import type { Masters, MayStop, NodeStatus } from "../../../../../node/http/admin-api.js";
import type { ClusterAction, NodeAction } from "../../../../../operator/plan/step.js";
import { peerUrl } from "../../../../../operator/resources/names.js";
import { digest } from "../../../../../operator/resources/pem.js";
import { secretText } from "../../../../../operator/resources/secrets.js";
import { Shards, type DataNode } from "./shards.js";
import { Conflict, Refusal, type Store } from "./store.js";

export const LOGS = { metadata: { name: "logs", namespace: "default" } };

interface Volume {
  clusterId?: string;
  mayFound?: boolean;
  /** Whose log it holds. */
  memberId?: string;
  restoreId?: string;
}

interface Process extends DataNode {
  readonly volume: Volume;
  tls: NodeStatus["tls"];
  refreshedFor?: string;
  /** What its etcd started with, while that runs. */
  etcdAuthorities?: string;
  hasJoined?: boolean;
}

interface Member {
  readonly id: string;
  readonly pod: string;
  learner: boolean;
  started: boolean;
}

export class Trawl {
  readonly volumes = new Map<string, Volume>();
  readonly processes = new Map<string, Process>();
  readonly shards: Shards;
  members: Member[] = [];
  clusterId?: string;
  elected?: string;
  /** Pods that cannot reach the others. */
  readonly cutOff = new Set<string>();
  #ids = 0;
  #foundings = 0;

  constructor(
    private readonly store: Store,
    private readonly isTime: () => boolean,
  ) {
    this.shards = new Shards(isTime);
  }

  hasSecrets(): boolean {
    return this.store.get("Secret", "logs-admin") !== undefined && this.store.get("Secret", "logs-http") !== undefined;
  }

  start(node: Omit<DataNode, "id">, id: string): void {
    const volume = this.volumes.get(id) ?? {};
    if (node.tier !== "coordinator") this.volumes.set(id, volume);
    this.processes.set(node.name, { ...node, id, volume, tls: this.#mounted() });
  }

  stop(name: string): void {
    const process = this.processes.get(name);
    this.processes.delete(name);
    if (process) this.shards.leave(process.id, this.store.now);
    this.#checkElected();
  }

  /** A kubelet refreshes the files when the pod is annotated. */
  mountSecrets(name: string, annotation: string | undefined): void {
    const process = this.processes.get(name)!;
    if (process.refreshedFor !== annotation) Object.assign(process, { tls: this.#mounted(), refreshedFor: annotation });
  }

  #mounted(): NodeStatus["tls"] {
    const of = (secret: string, key: string): string => digest(secretText(this.store.get("Secret", secret), key));
    return {
      certificate: of("logs-transport", "tls.crt"),
      authorities: of("logs-transport", "ca.crt"),
      http_certificate: of("logs-http", "tls.crt"),
    };
  }

  get voters(): Member[] {
    return this.members.filter(({ learner }) => !learner);
  }

  runs({ id, pod }: Member): boolean {
    const process = this.processes.get(pod);
    return process?.volume.memberId === id && process.etcdAuthorities !== undefined && !this.cutOff.has(pod);
  }

  hasQuorum(without?: string): boolean {
    return 2 * this.voters.filter((member) => member.pod !== without && this.runs(member)).length > this.voters.length;
  }

  isJoined(name: string): boolean {
    return this.shards.nodes.has(this.processes.get(name)?.id ?? "");
  }

  isReady(name: string): boolean {
    const { tier, hasJoined = false } = this.processes.get(name) ?? {};
    if (tier !== "master") return hasJoined;
    return hasJoined && this.hasQuorum() && this.voters.some((member) => member.pod === name && this.runs(member));
  }

  #checkElected(): void {
    if (!this.hasQuorum() || !this.processes.has(this.elected ?? "")) this.elected = undefined;
  }

  tick(): void {
    for (const process of this.processes.values())
      if (process.tier === "master" && this.isTime()) this.#runEtcd(process);
    this.#checkElected();
    if (this.hasQuorum()) this.elected ??= this.voters.find((member) => this.runs(member))?.pod;
    if (!this.elected) return;
    for (const process of this.processes.values()) {
      const { id, name, volume } = process;
      if (this.cutOff.has(name)) this.shards.leave(id, this.store.now);
      else if ((volume.clusterId ?? this.clusterId) === this.clusterId && (name === this.elected || this.isTime())) {
        volume.clusterId = this.clusterId;
        process.hasJoined = true;
        this.shards.nodes.set(id, process);
      }
    }
    this.shards.tick(this.store.now);
  }

  #runEtcd(process: Process): void {
    const { name, volume } = process;
    const member = this.members.find(({ pod }) => pod === name);
    if (!volume.memberId && member && !member.started && this.hasQuorum()) {
      member.started = true;
      volume.memberId = member.id;
    } else if (
      !volume.memberId &&
      volume.mayFound &&
      !volume.clusterId &&
      !this.members.some((one) => this.runs(one))
    ) {
      const remains = [...this.volumes.values()].some(({ clusterId, memberId }) => clusterId ?? memberId);
      assert.ok(!remains, "a second cluster was founded");
      this.clusterId = `cluster-${++this.#foundings}`;
      this.shards.all.length = 0;
      this.#beOnlyMember(process);
    }
    const isMember = this.members.some(({ id }) => id === volume.memberId);
    process.etcdAuthorities = isMember ? (process.etcdAuthorities ?? process.tls.authorities) : undefined;
  }

  #beOnlyMember({ name, volume }: Process): void {
    volume.memberId = `member-${++this.#ids}`;
    this.members = [{ id: volume.memberId, pod: name, learner: false, started: true }];
  }

  status(name: string): NodeStatus {
    const { id, tier, volume, tls, etcdAuthorities } = this.processes.get(name)!;
    const etcd = {
      has_data: volume.memberId !== undefined,
      may_found: volume.mayFound === true && !volume.clusterId,
      authorities: etcdAuthorities ?? null,
      snapshots: volume.clusterId ? ["monday.db"] : [],
      restore_id: volume.restoreId ?? null,
    };
    return {
      node_id: id,
      node_name: name,
      version: "",
      cluster_uuid: volume.clusterId ?? null,
      master: (this.isJoined(name) && this.elected) || null,
      tls,
      etcd: tier === "master" ? etcd : undefined,
    };
  }

  masters(): Masters {
    const members = this.members.map((member) => ({
      id: member.id,
      name: member.started ? member.pod : "",
      peer_urls: [peerUrl(LOGS, member.pod)],
      client_urls: [],
      learner: member.learner,
      started: member.started,
      serving: !member.learner && this.runs(member),
    }));
    return { elected_master: this.elected!, members };
  }

  mayStop(name: string): MayStop {
    const { id } = this.processes.get(name)!;
    const isNeeded = this.voters.some(({ pod }) => pod === name) && !this.hasQuorum(name);
    const quorum = { decider: "master_quorum", decision: isNeeded ? "NO" : "YES", explanation: "no majority" } as const;
    const deciders = [...this.shards.mayStop(id), quorum];
    return { node_id: id, node_name: name, may_stop: deciders.every(({ decision }) => decision === "YES"), deciders };
  }

  askNode(action: NodeAction): void {
    const process = this.processes.get(action.pod);
    if (!process) throw new Conflict("connection refused");
    const { volume } = process;
    if (action.kind === "found") {
      if (action.nodeId !== process.id || volume.clusterId) throw new Conflict("not that volume");
      volume.mayFound = true;
      return;
    }
    if (action.kind !== "restartEtcd") {
      if (volume.restoreId === action.id) return;
      volume.restoreId = action.id;
      volume.memberId = undefined;
    }
    if (action.kind === "restoreEtcd") {
      assert.ok(!this.hasQuorum(action.pod), "a restore split the cluster");
      this.#beOnlyMember(process);
    }
    process.etcdAuthorities = undefined;
    this.#checkElected();
  }

  askMaster(action: ClusterAction): void {
    if (!this.elected) throw new Conflict("no master");
    const { shards } = this;
    const member = this.members.find(({ id }) => "memberId" in action && id === action.memberId);
    switch (action.kind) {
      case "addMember":
        if (this.members.some(({ pod }) => pod === action.pod)) return;
        assert.ok(
          this.members.every(({ learner }) => !learner),
          "etcd allows one learner",
        );
        this.members.push({ id: `member-${++this.#ids}`, pod: action.pod, learner: true, started: false });
        return;
      case "promoteMember":
        if (!member || !this.runs(member)) throw new Conflict("it has not caught up");
        member.learner = false;
        return;
      case "removeMember":
        assert.ok(member?.learner || this.voters.length > 2, "a member was removed from two");
        this.members = this.members.filter((other) => other !== member);
        return this.#checkElected();
      case "drain":
      case "undrain": {
        const id = shards.idOf(action.pod);
        if (!id) throw new Conflict("no such node");
        if (action.kind === "drain") shards.draining.set(id, action.pod);
        else shards.draining.delete(id);
        return;
      }
      case "putSettings": {
        const unknown = Object.keys(action.persistent).find((name) => !name.startsWith("cluster."));
        if (unknown) throw new Refusal(`unknown setting [${unknown}]`);
        for (const [name, value] of Object.entries(action.persistent)) {
          if (value === null) delete shards.settings[name];
          else shards.settings[name] = value;
        }
      }
    }
  }
}
