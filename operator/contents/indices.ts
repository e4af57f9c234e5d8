import type { z } from "zod";
import { SEARCH_INDEX } from "../api/contents/search-index.js";
import { SNAPSHOT_RESTORE } from "../api/contents/snapshot-restore.js";
import { COMPONENT_TEMPLATE, INDEX_TEMPLATE } from "../api/contents/templates.js";
import { digest } from "../resources/pem.js";
import { contentModule, refused, waiting } from "./content-module.js";
import type { Change, ContentPlan, JsonObject, Obstacle, Subject } from "./content-module.js";
import { differingPaths, differsIn, flatSettings, leavesOf, own, shownAlias } from "./differences.js";
import type { FlatSettings } from "./differences.js";
import { impossibleChange } from "./index-refusals.js";

type Status = z.output<typeof SEARCH_INDEX.status>;
type Index = Subject<z.output<typeof SEARCH_INDEX.spec>, Status>;

interface LiveIndex {
  readonly settings: FlatSettings;
  readonly mappings: JsonObject;
  readonly aliases: Readonly<Record<string, JsonObject>>;
}

/** The resources of one `kubectl apply` arrive one by one, and a template cannot be given to an index afterwards. */
const ARRIVAL_MILLIS = 3000;
/** A reset would be refused, or would mean nothing. */
const FINAL_SETTINGS = /^index\.(number_of_(routing_)?shards$|routing_partition_size$|sort\.)/;

function matches(pattern: string, name: string): boolean {
  const [first, ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return name === first;
  let end = name.startsWith(first) ? first.length : Infinity;
  for (const part of parts) end = name.includes(part, end) ? name.indexOf(part, end) + part.length : Infinity;
  return name.endsWith(last) && end <= name.length - last.length;
}

function whyNotYet({ resource, name, now, pending }: Index): Obstacle | undefined {
  if (Math.abs(now - Date.parse(resource.metadata.creationTimestamp!)) < ARRIVAL_MILLIS)
    return waiting("Arriving", "Templates and restores that are applied with it go first");
  const templates = pending(INDEX_TEMPLATE).filter(({ spec }) =>
    spec.indexPatterns.some((each) => matches(each, name)),
  );
  const first = [...pending(SNAPSHOT_RESTORE), ...pending(COMPONENT_TEMPLATE), ...templates].at(0);
  return first && waiting(`WaitingFor${first.kind}`, `${first.kind} ${first.metadata.name} goes first`);
}

function changeSettings({ name, known, resource }: Index, live: LiveIndex, wanted: FlatSettings): Change<never>[] {
  const left = (known.settings ?? []).filter((each) => !(each in wanted) && each in live.settings);
  const changed = Object.entries(wanted).filter(([key, value]) => String(live.settings[key]) !== String(value));
  const body = Object.fromEntries([...left.map((key) => [key, null] as const), ...changed]);
  if (Object.keys(body).length === 0) return [];
  const path = `/${name}/_settings?reopen=${resource.spec.allowReopen}`;
  return [{ request: { method: "PUT", path, body }, difference: differsIn("the index", Object.keys(body)) }];
}

/** The cluster leaves out defaults and unfolds dotted names, so some differences outlast the change. */
function changeMapping({ name, resource: { spec } }: Index, live: LiveIndex): Change<never>[] {
  const differing = leavesOf(spec.mappings)
    .map(([keys, wanted]) => ({ keys, wanted, shown: keys.reduce(own, live.mappings) }))
    .filter(({ wanted, shown }) => differingPaths(shown, wanted).length > 0);
  if (differing.length === 0) return [];
  const paths = differing.map(({ keys }) => keys.join("."));
  return [
    {
      request: { method: "PUT", path: `/${name}/_mapping`, body: spec.mappings },
      difference: differsIn("the mapping", paths),
      digest: digest(JSON.stringify(differing)).slice(0, 16),
    },
  ];
}

function changeAliases({ name: index, known, resource }: Index, live: LiveIndex): Change<never>[] {
  const wanted = resource.spec.aliases ?? {};
  const isRolled = (alias: string): boolean =>
    alias === live.settings["index.lifecycle.rollover_alias"] && known.aliases?.includes(alias) === true;
  const left = (known.aliases ?? []).filter((alias) => !own(wanted, alias) && own(live.aliases, alias));
  const changed = Object.keys(wanted).filter(
    (alias) => !isRolled(alias) && differingPaths(own(live.aliases, alias), shownAlias(wanted[alias])).length > 0,
  );
  const actions = [
    ...left.map((alias) => ({ remove: { index, alias } })),
    ...changed.map((alias) => ({ add: { ...wanted[alias], index, alias } })),
  ];
  if (actions.length === 0) return [];
  const paths = [...left, ...changed].map((alias) => `aliases.${alias}`);
  return [
    { request: { method: "POST", path: "/_aliases", body: { actions } }, difference: differsIn("the index", paths) },
  ];
}

function create(subject: Index, isTaken: boolean): ContentPlan<Status> {
  const { name, known, resource } = subject;
  // An empty index must not come back in the place of one that has aged.
  if (known.policy !== undefined)
    return { changes: [], handedOver: `The policy ${known.policy} may have replaced or deleted the index` };
  if (isTaken) return { obstacle: refused("NameTaken", `${name} is an alias or a data stream`) };
  const obstacle = whyNotYet(subject);
  if (obstacle) return { obstacle };
  const { settings, mappings, aliases } = resource.spec;
  const body = { settings, mappings, aliases };
  const request = { method: "PUT", path: `/${name}?wait_for_active_shards=0`, body } as const;
  return { changes: [{ request, difference: "the index is missing" }] };
}

export const indices = contentModule({
  kind: SEARCH_INDEX,
  async observe({ name }, { read }) {
    const found = await read<Record<string, LiveIndex>>(`/${name}?flat_settings=true`);
    return { index: own(found, name) as LiveIndex | undefined, isTaken: found !== undefined };
  },
  plan(subject, { index, isTaken }) {
    if (!index) return create(subject, isTaken);
    const { spec } = subject.resource;
    const settings = flatSettings(spec.settings, "index.");
    const policy = index.settings["index.lifecycle.name"]?.toString();
    const problem = impossibleChange(index, settings, spec.mappings);
    if (problem) return { obstacle: refused("ImpossibleChange", problem) };
    return {
      changes: [
        ...changeSettings(subject, index, settings),
        ...changeMapping(subject, index),
        ...changeAliases(subject, index),
      ],
      handedOver: policy && `The index follows the policy ${policy}`,
      notes: {
        settings: Object.keys(settings).filter((name) => !FINAL_SETTINGS.test(name)),
        aliases: Object.keys(spec.aliases ?? {}),
        policy,
      },
    };
  },
  removals: ({ name }, { index }) => (index ? [`/${name}`] : []),
});
