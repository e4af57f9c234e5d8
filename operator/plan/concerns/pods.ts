import { NO_ZONE, ZONE_ANNOTATION } from "../../resources/names.js";
import { stalled, step, wait, type Finding } from "../finding.js";
import { isReady, isTerminating, troubleOf } from "../object-state.js";
import { UNKNOWN } from "../observed.js";
import { annotate, annotation, targetOf } from "../records.js";
import type { Situation } from "../situation.js";
import { describeAbsence, isAvailable, isData } from "../slot.js";

/** A data pod waits for this, as it may not read its Kubernetes node's labels itself. */
export function giveZones({ slots, hosts, spec }: Situation): Finding[] {
  return slots.flatMap(({ name, tier, pod }) => {
    const host = pod?.spec?.nodeName;
    if (!isData(tier) || !host || isTerminating(pod) || annotation(pod, ZONE_ANNOTATION)) return [];
    // Newer versions of Kubernetes copy the usual zone label onto the pod.
    const labels = hosts === UNKNOWN ? (pod.metadata.labels ?? {}) : hosts.get(host);
    if (!labels) return wait("ZoneUnknown", `The Kubernetes node ${host} of ${name} has not been seen yet`);
    const zone = labels[spec.placement.zoneKey] || NO_ZONE;
    const message = zone === NO_ZONE ? `${name} is in no zone` : `${name} is in zone ${zone}`;
    return step(annotate(targetOf("Pod", pod), { [ZONE_ANNOTATION]: zone }), "AssigningZone", message);
  });
}

/** Names what the cluster still lacks, when no other concern has to act on it. */
export function awaitPods({ tiers, master, clusterId }: Situation): Finding[] {
  const wanted = Object.values(tiers).flatMap((tier) => (tier.set ? tier.wanted : []));
  const absent = wanted.filter((slot) => (master === UNKNOWN ? !isReady(slot.pod) : !isAvailable(slot)));
  const failing = absent.find(({ pod }) => troubleOf(pod));
  return [
    ...(failing ? [stalled("PodFailing", describeAbsence(failing))] : []),
    ...(master === UNKNOWN && clusterId ? [wait("MasterUnknown", "No master has answered")] : []),
    ...(!failing && absent.length > 0 ? [wait("PodNotReady", describeAbsence(absent[0]))] : []),
  ];
}
