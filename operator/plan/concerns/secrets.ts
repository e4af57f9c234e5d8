/** Certificates and the password. What is due is decided beside their builders; here, when etcd may restart for it. */
import { SECRETS_ANNOTATION } from "../../resources/names.js";
import { planSecrets, type Holder, type SecretStep } from "../../resources/secret-plan.js";
import { disruption, stalled, step, wait, type Finding } from "../finding.js";
import { UNKNOWN } from "../observed.js";
import { annotate, annotation, targetOf } from "../records.js";
import type { Situation } from "../situation.js";
import { describeAbsence, isAvailable, type Slot } from "../slot.js";

const REASON = "Certificates";

export function keepSecrets(situation: Situation): Finding[] {
  const { cluster, objects, slots, now } = situation;
  const holders = slots
    .filter(({ pod, node }) => pod && (node || pod.status?.phase === "Running"))
    .map(({ name, tier, pod, node }): Holder => ({
      pod: name,
      tier,
      annotation: annotation(pod, SECRETS_ANNOTATION),
      status: node,
    }));
  const next = planSecrets(cluster, objects.secrets, holders, now);
  return next ? [translate(situation, next)] : [];
}

function translate(situation: Situation, next: SecretStep): Finding {
  const slotOf = (pod: string): Slot => situation.slots.find(({ name }) => name === pod)!;
  const message = next.reason.replace(/^(the|there|every) /, (word) => word[0].toUpperCase() + word.slice(1));
  switch (next.kind) {
    case "write-secret":
      return step({ kind: "writeSecret", write: next }, REASON, message);
    case "refresh-pod":
      return step(
        annotate(targetOf("Pod", slotOf(next.pod).pod!), { [SECRETS_ANNOTATION]: next.value }),
        REASON,
        message,
      );
    case "restart-etcd": {
      const objection = next.urgent ? undefined : whyEtcdStays(situation, slotOf(next.pod));
      if (objection) return wait(REASON, `Before restarting etcd on ${next.pod}: ${objection}`);
      return disruption({ kind: "restartEtcd", pod: next.pod }, REASON, message);
    }
    case "wait":
      return next.blocking ? stalled("SecretMissing", next.reason) : wait(REASON, message);
  }
}

/** Data pods do not count: a stalled drain or rollout must not let a certificate expire. */
function whyEtcdStays({ master, tiers }: Situation, slot: Slot): string | undefined {
  if (master === UNKNOWN) return "no master has answered";
  if (!slot.member?.serving) return undefined;
  const voters = tiers.master.slots.filter(({ member }) => member && !member.learner);
  const others = voters.filter((other) => other !== slot);
  const down = others.filter((other) => !isAvailable(other) || !other.node?.etcd?.authorities);
  if (others.length === 0 || 2 * (others.length - down.length) > voters.length) return undefined;
  return down.length > 0 ? describeAbsence(down[0]) : "one of two members is no majority";
}
