import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { KubeConfig } from "@kubernetes/client-node";
import type { Pod } from "../../../operator/api/kubernetes.js";
import { KubeApi } from "../../../operator/kube/kube-api.js";
import { BUILT_IN, type ResourceType } from "../../../operator/kube/resource-types.js";

/** From run.mjs. */
export const setup: { namespace: string; image: string; nextTag?: string; kubelab?: string } = JSON.parse(
  process.env.TRAWL_TEST!,
);
export const { namespace } = setup;

/** Only a failure waits this long. */
const PATIENCE_MILLIS = 600_000;

const config = new KubeConfig();
config.loadFromDefault();

/** For looking, which tests do often. What a user would do goes through kubectl. */
export const api = new KubeApi(config, () => {});

export function execute(program: string, args: readonly string[], input = ""): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, (error, output) => (error ? reject(error) : resolve(output)));
    child.stdin!.on("error", () => {}).end(input);
  });
}

export function kubectl(...args: string[]): Promise<string> {
  return execute("kubectl", [`--namespace=${namespace}`, ...args]);
}

export function apply(object: object, ...options: string[]): Promise<string> {
  return execute("kubectl", [`--namespace=${namespace}`, "apply", "--filename=-", ...options], JSON.stringify(object));
}

export async function list<Item>(type: ResourceType, labelSelector?: string): Promise<readonly Item[]> {
  return (await api.list<Item>(type, { namespace, labelSelector })).items;
}

export function listPods(labelSelector: string): Promise<readonly Pod[]> {
  return list(BUILT_IN.Pod, labelSelector);
}

export function isReady({ metadata, status }: Pod): boolean {
  const ready = status?.conditions?.find(({ type }) => type === "Ready");
  return ready?.status === "True" && !metadata.deletionTimestamp;
}

/** Repeats `attempt` until it does not throw. If patience runs out, its last error is the failure. */
export async function until<T>(attempt: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + PATIENCE_MILLIS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(500);
  }
}

/** Runs `job`, and `look` again and again meanwhile. */
export async function watching<T>(look: () => Promise<void>, job: () => Promise<T>): Promise<T> {
  let isDone = false;
  async function keepLooking(): Promise<void> {
    for (; !isDone; await sleep(300)) await look();
  }
  return (await Promise.all([job().finally(() => (isDone = true)), keepLooking()]))[0];
}

export function report(line: string): void {
  process.stdout.write(`    ${line}\n`);
}

/** Prints how long `job` took, and resolves to that in seconds. No test asserts a time. */
export async function timed(what: string, job: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await job();
  const seconds = (performance.now() - began) / 1000;
  report(`${what}: ${seconds.toFixed(1)} s`);
  return seconds;
}
