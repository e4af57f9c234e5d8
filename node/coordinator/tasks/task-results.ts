/**
 * Tasks that outlive their request. Their results are documents of the hidden index `.tasks`, as in Elasticsearch, so
 * any node can give one, even after the task's own has gone.
 */
import { TrawlError } from "../../base/errors.js";
import { isArray, parseJson, stringifyJson, type JsonObject } from "../../base/json.js";
import type { TaskDefinition } from "../../base/task-registry.js";
import { askMaster, createIndex } from "../../cluster/master-actions.js";
import { readSearchPage, type Hit } from "../by-query/search-page.js";
import { unrestricted } from "../caller.js";
import { runBulk } from "../documents/bulk.js";
import type { NodeServices } from "../node-services.js";
import { ownSearch } from "../search/own-search.js";
import { renderResponse } from "../search/render-response.js";
import { parseTaskId } from "./cluster-tasks.js";
import { describeTask } from "./task-json.js";

interface StoredResult extends JsonObject {
  readonly format: 1;
  readonly completed_at: number;
  readonly owner?: string;
  readonly task: JsonObject;
  readonly response?: JsonObject;
  readonly error?: JsonObject;
}

const INDEX = ".tasks";
const SETTINGS = { "index.hidden": "true", "index.number_of_shards": "1", "index.auto_expand_replicas": "0-1" };
const MAPPING = { dynamic: "false", properties: { completed_at: { type: "date" } } };
const KEPT_RESULTS = 5000;
const KEPT_FAILURES = 100;
const PRUNED_AT_ONCE = 100;
const WRITE = { refresh: "true", waitForActiveShards: "1", timeoutMillis: 60_000 } as const;

function ownerOf({ caller }: NodeServices): string | undefined {
  return (
    caller && stringifyJson([caller.principal.realm, caller.principal.username, caller.principal.apiKey?.id ?? null])
  );
}

async function find(node: NodeServices, body: JsonObject): Promise<readonly Hit[]> {
  const outcome = await ownSearch(node, INDEX, body, { ignoreUnavailable: true, allowPartial: false });
  return readSearchPage(Buffer.concat(renderResponse(outcome, false))).hits;
}

async function write(node: NodeServices, lines: readonly JsonObject[]): Promise<void> {
  const body = Buffer.from(lines.map((line) => `${stringifyJson(line)}\n`).join(""));
  const defaults = { index: INDEX, routing: undefined, modifiers: { pipeline: "_none" } };
  const reply = await node.coordinatingWrites.during(body.length, () => runBulk(node, body, defaults, WRITE));
  const { errors, items = [] } = parseJson(reply) as JsonObject;
  if (errors) throw new Error(stringifyJson(items));
}

async function store(node: NodeServices, id: string, result: StoredResult): Promise<void> {
  if (!node.cluster.state.indices.has(INDEX)) {
    await askMaster(node, createIndex, { name: INDEX, settings: SETTINGS, mapping: MAPPING }).catch(
      (error: unknown) => {
        if (TrawlError.from(error).type !== "resource_already_exists_exception") throw error;
      },
    );
  }
  await write(node, [{ index: { _id: id } }, result]);
  const oldest = await find(node, {
    sort: { completed_at: "desc" },
    from: KEPT_RESULTS,
    size: PRUNED_AT_ONCE,
    _source: false,
  });
  if (oldest.length > 0)
    await write(
      node,
      oldest.map((hit) => ({ delete: { _id: hit.id } })),
    );
}

function withFewFailures(response: JsonObject): JsonObject {
  return isArray(response.failures) ? { ...response, failures: response.failures.slice(0, KEPT_FAILURES) } : response;
}

/** Starts `job` and returns its task's id. The task is listed until its result has been stored. */
export function runDetached(
  node: NodeServices,
  definition: TaskDefinition,
  job: (id: string) => Promise<JsonObject>,
): string {
  return node.tasks.detach(definition, async (id) => {
    const ending = await job(id).then(
      (response) => ({ response: withFewFailures(response) }),
      (error: unknown) => ({ error: TrawlError.from(error).toJson() }),
    );
    const task = describeTask(node.tasks.find(parseTaskId(id).number, true)!);
    try {
      await store(unrestricted(node), id, {
        format: 1,
        completed_at: node.clock.now(),
        owner: ownerOf(node),
        task,
        ...ending,
      });
    } catch (error) {
      node.logger.warn({ err: error, task: id, status: task.status }, "failed to store the result of a task");
    }
  });
}

/** The answer of `GET _tasks/ID` for a task that has ended, if its result is kept. */
export async function findResult(node: NodeServices, id: string): Promise<JsonObject | undefined> {
  const source = (await find(unrestricted(node), { query: { ids: { values: [id] } } })).at(0)?.source;
  if (!source) return undefined;
  const { owner, task, response, error } = parseJson(source) as StoredResult;
  if (owner === ownerOf(node) || node.caller?.allowsIndex("read", "*") !== false)
    return { completed: true, task, response, error };
  // Failures name indices and quote documents.
  const failures = isArray(response?.failures) ? response.failures : [];
  return {
    completed: true,
    task: { ...task, description: undefined },
    response: response && { ...response, failures: failures.map((each) => ({ status: (each as JsonObject).status })) },
    error: error && { type: error.type, reason: "the reason is shown to the task's owner" },
  };
}
