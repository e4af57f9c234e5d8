import { TrawlError, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { resolveDateMathName } from "../../../cluster/date-math-name.js";
import { askMaster, type CreateIndexRequest } from "../../../cluster/master-actions.js";
import { checkNewName } from "../../../cluster/metadata/create-index.js";
import { rollOver } from "../../../cluster/metadata/data-stream-actions.js";
import { planRollover, ROLLED_OVER_MEANWHILE, rolloverSource } from "../../../cluster/metadata/rollover.js";
import { readDefinition } from "../../../cluster/metadata/template-json.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { checkConditions, readConditions, type Condition } from "../../../lifecycle/rollover-conditions.js";
import { requireNewIndex } from "../../../security/alias-rules.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { shardWaiter } from "../indices/shard-waiter.js";

/** How often the conditions are checked anew because another request has rolled over first. */
const MAX_ATTEMPTS = 10;
const STATE_WAIT_MILLIS = 1000;

function readBody(request: RestRequest): { conditions: Condition[]; wanted: Partial<CreateIndexRequest> } {
  const fields = new JsonFields(request.json() ?? {}, "rollover");
  const given = new JsonFields(fields.object("conditions") ?? {}, "conditions");
  const conditions = readConditions(given);
  const wanted = { ...readDefinition(fields), name: request.params.string("target") };
  given.finish();
  fields.finish();
  if (conditions.length > 0 && conditions.every(({ bound }) => bound === "min")) {
    throw validationError("at least one max_* rollover condition must be set when using min_* conditions");
  }
  return { conditions, wanted };
}

async function rollover(request: RestRequest, services: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const { caller } = services;
  const node = unrestricted(services);
  const name = resolveDateMathName(params.string("index") ?? "", node.clock.now());
  caller?.requireIndex("manage", name);
  const { conditions, wanted } = readBody(request);
  const dryRun = params.boolean("dry_run") ?? false;
  const waitForShards = shardWaiter(params, node);
  for (let attempt = 1; ; attempt++) {
    const { state } = node.cluster;
    const source = rolloverSource(state, name);
    const plan = planRollover(state, name, node.clock.now(), wanted);
    const created = plan.index.name;
    if (caller && (wanted.name ?? wanted.aliases)) {
      requireNewIndex(caller, created, { aliases: { ...wanted.aliases, [name]: {} } });
    }
    checkNewName(state, created);
    const { isDue, met } = await checkConditions(node, source, conditions);
    const rolls = isDue && !dryRun;
    try {
      if (rolls) await askMaster(node, rollOver, plan, masterTimeout(params));
    } catch (error) {
      if (TrawlError.from(error).type !== ROLLED_OVER_MEANWHILE || attempt === MAX_ATTEMPTS) throw error;
      await node.cluster.waitFor((later) => later !== state, STATE_WAIT_MILLIS);
      continue;
    }
    return {
      json: {
        acknowledged: rolls,
        shards_acknowledged: rolls && (await waitForShards([created])),
        old_index: source.name,
        new_index: created,
        rolled_over: rolls,
        dry_run: dryRun,
        lazy: false,
        conditions: met,
      },
    };
  }
}

export const rolloverRoutes: Route[] = [
  {
    methods: ["POST"],
    privilege: "index:manage",
    paths: ["/{index}/_rollover", "/{index}/_rollover/{target}"],
    params: [...MASTER_PARAMS, "dry_run", "wait_for_active_shards"],
    handle: rollover,
  },
];
