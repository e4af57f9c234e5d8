/** Lays a user's podTemplate over ours, much as a strategic merge patch would. */
import type { PodTemplate } from "../api/kubernetes.js";
import type { PodTemplatePatch } from "../api/pod-template.js";

type Fields = Readonly<Record<string, unknown>>;

/** Lists whose items are matched by a field. Any other list is replaced whole. */
const ITEM_KEYS = new Map([
  ["containers", "name"],
  ["env", "name"],
  ["imagePullSecrets", "name"],
  ["volumeMounts", "mountPath"],
  ["volumes", "name"],
  ["topologySpreadConstraints", "topologyKey"],
]);

/** A probe has one handler, so naming another one displaces ours. */
const HANDLERS = ["exec", "grpc", "httpGet", "tcpSocket"];

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function mergeItems(ours: readonly Fields[], theirs: readonly unknown[], key: string): unknown[] {
  const matches = (own: Fields, item: unknown): boolean => isFields(item) && item[key] === own[key];
  return [
    ...ours.map((own) => merge(own, theirs.find((item) => matches(own, item)) ?? {})),
    ...theirs.filter((item) => !ours.some((own) => matches(own, item))),
  ];
}

function merge(ours: unknown, theirs: unknown, field = ""): unknown {
  const key = ITEM_KEYS.get(field);
  if (key && Array.isArray(ours) && Array.isArray(theirs)) return mergeItems(ours as Fields[], theirs, key);
  if (!isFields(ours) || !isFields(theirs)) return theirs;
  const merged = new Map(Object.entries(ours));
  if (field.endsWith("Probe") && HANDLERS.some((handler) => handler in theirs)) {
    for (const handler of HANDLERS) if (!(handler in theirs)) merged.delete(handler);
  }
  for (const [name, value] of Object.entries(theirs)) {
    if (value === null) merged.delete(name);
    else merged.set(name, merge(merged.get(name), value, name));
  }
  return Object.fromEntries(merged);
}

export function mergeTemplate(template: PodTemplate, patch: PodTemplatePatch = {}): PodTemplate {
  return merge(template, patch) as PodTemplate;
}
