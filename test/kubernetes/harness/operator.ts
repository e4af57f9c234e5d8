import type { Pod } from "../../../operator/api/kubernetes.js";
import { fromPod } from "./client-pod.js";
import { kubectl, listPods, until } from "./kubernetes.js";

export const OPERATOR = "app.kubernetes.io/name=trawl-operator";

export async function operatorPod(): Promise<Pod> {
  const pods = (await listPods(OPERATOR)).filter(({ metadata }) => !metadata.deletionTimestamp);
  if (pods.length !== 1 || !pods[0].status?.podIP) throw new Error("there is not one running operator");
  return pods[0];
}

/** Reads the operator's metrics. The function returned adds up the series that start with a text and hold another. */
export async function operatorMetrics(): Promise<(name: string, holding?: string) => number> {
  const { text } = await fromPod({ url: `http://${(await operatorPod()).status!.podIP}:9600/metrics` });
  return (name, holding = "") =>
    text
      .split("\n")
      .filter((line) => line.startsWith(`trawl_operator_${name}`) && line.includes(holding))
      .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

export async function withoutOperator(job: () => Promise<void>): Promise<void> {
  await kubectl("scale", "deployment", `--selector=${OPERATOR}`, "--replicas=0");
  try {
    await until(async () => expect(await listPods(OPERATOR)).toEqual([]));
    await job();
  } finally {
    await kubectl("scale", "deployment", `--selector=${OPERATOR}`, "--replicas=1");
  }
}
