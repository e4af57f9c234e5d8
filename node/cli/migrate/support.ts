/** Finds what the target does not support by asking it, so that there is no list here to fall behind. */
import { randomUUID } from "node:crypto";
import { isObject, own, type JsonObject } from "../../base/json.js";
import { refusalOf } from "../client/refusals.js";
import { UsageError } from "../usage-error.js";
import type { Cluster } from "./cluster.js";
import {
  contentOf,
  isTemplate,
  KINDS,
  labelOf,
  listOf,
  namedBySettings,
  namesIn,
  objectOf,
  settingsOf,
  without,
  withSettings,
} from "./definitions.js";
import type { Definition } from "./definitions.js";
import { portableSettings } from "./index-settings.js";
import type { Inventory, SourceIndex, Stream } from "./inventory.js";

const HIGHEST_PRIORITY = 2 ** 31 - 1;
const ABOUT_THE_PROBE = /^composable template .*? is invalid: /;

function merged(lower: JsonObject, upper: JsonObject): JsonObject {
  const overlaid = Object.entries(upper).map(([key, value]) => {
    const below = own(lower, key);
    return [key, isObject(below) && isObject(value) ? merged(below, value) : value] as const;
  });
  return { ...lower, ...Object.fromEntries(overlaid) };
}

function whyUnreadable({ isClosed, mappings }: SourceIndex): string | undefined {
  if (isClosed) return "it is closed";
  const { enabled, includes, excludes } = objectOf(mappings._source);
  const isPartial = enabled === false || listOf(includes).length + listOf(excludes).length > 0;
  return isPartial ? "it does not keep the whole _source of its documents" : undefined;
}

class Survey {
  /** Each names something that would be left out, and why. */
  readonly findings: string[] = [];
  readonly #probe = `trawl-migrate-probe-${randomUUID()}`;
  readonly #refused = new Set<string>();
  readonly #accepted = new Map<string, Definition>();

  constructor(private readonly target: Cluster) {}

  async definition(given: Definition): Promise<Definition | undefined> {
    const accepted = await (isTemplate(given) ? this.#template(given) : this.#tryOut(given));
    if (accepted) this.#accepted.set(labelOf(given), accepted);
    return accepted;
  }

  async index(index: SourceIndex): Promise<SourceIndex | undefined> {
    const label = `index [${index.name}]`;
    const problem = whyUnreadable(index);
    if (problem) return this.#refuse(label, problem);
    const { mappings, aliases } = index;
    const settings = await this.#simulate(label, index.settings, { template: { mappings, aliases } });
    return settings && { ...index, settings };
  }

  /** A stream moves whole or not at all. */
  stream(stream: Stream): Stream | undefined {
    const label = `data stream [${stream.name}]`;
    if (stream.timestamp !== "@timestamp")
      return this.#refuse(label, `its timestamp is [${stream.timestamp}], not [@timestamp]`);
    const needed = [...stream.indices.map((name) => `index [${name}]`), `index template [${stream.template}]`];
    const lacking = needed.find((each) => this.#refused.has(each));
    return lacking === undefined ? stream : this.#refuse(label, `it needs ${lacking}`);
  }

  #refuse(label: string, reason: string): undefined {
    this.#refused.add(label);
    this.findings.push(`${label}: ${reason}`);
    return undefined;
  }

  async #ask(method: string, url: string, body: JsonObject): Promise<string | undefined> {
    const answer = await this.target.send(method, url, body);
    const refusal = refusalOf(answer);
    if (answer.status < 300 || answer.status === 400 || answer.status === 404) return refusal;
    throw new UsageError(`${this.target.connection.url} answered ${answer.status}: ${refusal}`);
  }

  /** These kinds cannot be simulated, so each is put under a name that nothing uses, and deleted. */
  async #tryOut(definition: Definition): Promise<Definition | undefined> {
    const url = KINDS[definition.kind].base + this.#probe;
    const refusal = await this.#ask("PUT", url, definition.body);
    if (refusal === undefined) await this.target.bytes("DELETE", url);
    // Scripts will be there before the pipelines that use them.
    const script = /unable to find script \[(.*?)\] in cluster state/.exec(refusal ?? "")?.[1];
    const isFine = refusal === undefined || (script !== undefined && this.#accepted.has(`script [${script}]`));
    return isFine ? definition : this.#refuse(labelOf(definition), refusal);
  }

  /** The target has none of the components yet, so they are folded into the template that is simulated. */
  async #template(given: Definition): Promise<Definition | undefined> {
    const label = labelOf(given);
    const labels = namesIn(given.body.composed_of).map((name) => labelOf({ kind: "component template", name }));
    const lacking = labels.find((each) => this.#refused.has(each));
    if (lacking !== undefined) return this.#refuse(label, `it needs ${lacking}`);
    const layers = [...labels.flatMap((each) => this.#accepted.get(each) ?? []), given];
    const isLegacy = given.kind === "legacy template";
    const contents = layers.map(contentOf).reduce(merged);
    const template = isLegacy ? { mappings: contents.mappings, aliases: contents.aliases } : contents;
    const outer = isLegacy
      ? {}
      : without(given.body, (key) => key === "composed_of" || key === "ignore_missing_component_templates");
    const all = portableSettings(layers.map(settingsOf).reduce(merged));
    const supported = await this.#simulate(label, all, { ...outer, template });
    if (!supported) return undefined;
    const ownSettings = settingsOf(given);
    if (Object.keys(ownSettings).length === 0) return given;
    return withSettings(
      given,
      without(supported, (name) => !Object.hasOwn(ownSettings, name)),
    );
  }

  /** Returns the settings that the target takes, or nothing if it refuses something else. */
  async #simulate(label: string, given: JsonObject, body: JsonObject): Promise<JsonObject | undefined> {
    let settings = without(given, (name, value) => {
      const lacking = namedBySettings({ [name]: value }).find((each) => this.#refused.has(each));
      if (lacking !== undefined) this.findings.push(`${label}, setting [${name}]: it needs ${lacking}`);
      return lacking !== undefined;
    });
    for (;;) {
      const template = { ...objectOf(body.template), settings };
      const probe = { ...body, index_patterns: [this.#probe], priority: HIGHEST_PRIORITY, template };
      const refusal = (await this.#ask("POST", "/_index_template/_simulate", probe))?.replace(ABOUT_THE_PROBE, "");
      if (refusal === undefined) return settings;
      const culprit = Object.keys(settings).find((name) => refusal.includes(`setting [${name}]`));
      if (culprit === undefined) return this.#refuse(label, refusal);
      this.findings.push(`${label}, setting [${culprit}]: ${refusal}`);
      settings = without(settings, (name) => name === culprit);
    }
  }
}

/** The part of an inventory that the target can take, and a line for each thing that it cannot. */
export async function checkSupport(
  target: Cluster,
  inventory: Inventory,
): Promise<{ supported: Inventory; findings: string[] }> {
  const survey = new Survey(target);
  const [definitions, indices] = [[] as (Definition | undefined)[], [] as (SourceIndex | undefined)[]];
  for (const definition of inventory.definitions) definitions.push(await survey.definition(definition));
  for (const index of inventory.indices) indices.push(await survey.index(index));
  const streams = inventory.streams.flatMap((stream) => survey.stream(stream) ?? []);
  const orphans = new Set(
    inventory.streams.filter((stream) => !streams.includes(stream)).flatMap((stream) => stream.indices),
  );
  const supported = {
    definitions: definitions.filter((each) => each !== undefined),
    indices: indices.filter((each) => each !== undefined).filter(({ name }) => !orphans.has(name)),
    streams,
  };
  return { supported, findings: survey.findings };
}
