import { type ChildProcessByStdio, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { Reply } from "../../support/start-node.js";
import { apply, kubectl, namespace, setup } from "./kubernetes.js";

export const CLIENT_POD = "client";

export interface PodRequest {
  readonly url: string;
  readonly method?: string;
  readonly headers?: Record<string, string | number>;
  readonly body?: string;
  readonly ca?: string;
  /** The reply then has the server's certificate. */
  readonly newConnection?: boolean;
}

export type PodReply = Reply & { readonly certificate?: string };

type Relay = ChildProcessByStdio<Writable, Readable, null>;

const waiting = new Map<number, (answer: { reply?: PodReply; error?: string }) => void>();
let relay: Promise<Relay> | undefined;
let nextId = 0;

async function startRelay(): Promise<Relay> {
  const container = {
    name: "client",
    image: setup.image,
    command: ["sleep", "infinity"],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } },
  };
  const securityContext = { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: "RuntimeDefault" } };
  const spec = { containers: [container], securityContext, terminationGracePeriodSeconds: 1 };
  await apply({ apiVersion: "v1", kind: "Pod", metadata: { name: CLIENT_POD }, spec });
  await kubectl("wait", "--for=condition=Ready", `pod/${CLIENT_POD}`, "--timeout=5m");

  const source = readFileSync(new URL("relay.mjs", import.meta.url), "utf8");
  const command = ["exec", `--namespace=${namespace}`, "-i", CLIENT_POD, "--", "node", "--input-type=module", "-e"];
  const child = spawn("kubectl", [...command, source], { stdio: ["pipe", "pipe", "inherit"] });
  createInterface(child.stdout).on("line", (line) => {
    const { id, ...answer } = JSON.parse(line);
    waiting.get(id)!(answer);
  });
  child.stdin.on("error", () => {});
  child.on("close", () => {
    relay = undefined;
    for (const answer of waiting.values()) answer({ error: "kubectl exec has ended" });
  });
  return child;
}

/** Sends a request from a pod, and so through the cluster's own DNS and Services, wherever the tests run. */
export async function fromPod(request: PodRequest): Promise<PodReply> {
  const { stdin } = await (relay ??= startRelay());
  const id = nextId++;
  const { reply, error } = await new Promise<{ reply?: PodReply; error?: string }>((resolve) => {
    waiting.set(id, resolve);
    stdin.write(`${JSON.stringify({ id, request })}\n`);
  });
  waiting.delete(id);
  if (!reply) throw new Error(error);
  const isJson = reply.text !== "" && reply.headers["content-type"]?.includes("json");
  return { ...reply, body: isJson ? JSON.parse(reply.text) : undefined };
}

afterAll(async () => void (await relay)?.stdin.end());
