import { TrawlError } from "../../base/errors.js";
import { DECIMAL_NUMBER } from "../../base/json-fields.js";
import type { JsonObject } from "../../base/json.js";
import { dateFormat, type DateFormat } from "../dates/date-format.js";
import { joinPath } from "../definition/definitions.js";
import {
  DETECTED_TYPES,
  parseDynamicTemplates,
  type DetectedType,
  type DynamicTemplate,
} from "../definition/dynamic-templates.js";
import { mergeMember } from "../definition/merge-object.js";
import { mapperError } from "../mapping-errors.js";
import { buildNode, type ObjectNode, type TreeContext } from "../mapping-tree.js";

export interface Detection {
  readonly type: DetectedType;
  /** The format that recognized a date, unless it is the default one. */
  readonly format?: string;
}

const ISO_FORMAT = "strict_date_optional_time";
const DEFAULT_DATE_FORMATS = [ISO_FORMAT, "yyyy/MM/dd HH:mm:ss||yyyy/MM/dd"];
const TEXT_WITH_KEYWORD = { type: "text", fields: { keyword: { type: "keyword", ignore_above: 256 } } };
const WHOLE_NUMBER = /^[+-]?\d{1,18}$/;

/** What one mapping says about the fields that it lacks. */
export class DynamicRules {
  readonly #templates: readonly DynamicTemplate[];
  readonly #dateFormats: readonly DateFormat[];
  readonly #detectsNumbers: boolean;
  readonly #hasDefaultDateFormats: boolean;

  constructor(
    mapping: JsonObject,
    readonly context: TreeContext,
    readonly mappedFields: number,
  ) {
    const patterns = mapping.dynamic_date_formats as readonly string[] | undefined;
    this.#templates = parseDynamicTemplates(mapping);
    this.#dateFormats =
      mapping.date_detection === false ? [] : (patterns ?? DEFAULT_DATE_FORMATS).map((pattern) => dateFormat(pattern));
    this.#hasDefaultDateFormats = patterns === undefined;
    this.#detectsNumbers = mapping.numeric_detection === true;
  }

  detectString(text: string): Detection {
    if (DECIMAL_NUMBER.test(text)) {
      // A bare number is never taken for a date, though some formats would read it as a year.
      return { type: !this.#detectsNumbers ? "string" : WHOLE_NUMBER.test(text) ? "long" : "double" };
    }
    const pattern = this.#dateFormats.find((format) => format.tryParse(text))?.pattern;
    if (pattern === undefined) return { type: "string" };
    if (pattern === ISO_FORMAT) return { type: "date" };
    return { type: "date", format: this.#hasDefaultDateFormats ? `${pattern}||epoch_millis` : pattern };
  }

  /** The definition, in normal form, that a field gets from the template `chosen` for it, or else the first that matches. */
  fromTemplate(
    parent: ObjectNode,
    fullName: string,
    { type, format }: Detection,
    chosen: ReadonlyMap<string, string> | undefined,
  ): JsonObject | undefined {
    const path = joinPath(parent.path, fullName);
    const name = parent.subobjects ? fullName.slice(fullName.lastIndexOf(".") + 1) : fullName;
    const wanted = chosen?.get(path);
    const template = this.#templates.find((each) =>
      wanted === undefined ? each.types.includes(type) && each.matches(path, name) : each.name === wanted,
    );
    if (!template && wanted !== undefined) {
      throw mapperError(`Can't find dynamic template for dynamic template name [${wanted}] of field [${path}]`);
    }
    if (!template) return undefined;
    const definition = template.definition(name, type);
    const isDate = definition.type === "date" || definition.type === "date_nanos";
    return mergeMember(undefined, isDate ? { format, ...definition } : definition, path, "update");
  }

  byDefault({ type, format }: Detection): JsonObject {
    if (type === "string") return TEXT_WITH_KEYWORD;
    return format === undefined ? { type: DETECTED_TYPES[type] } : { type: "date", format };
  }

  /** Refuses a template that could not map any value, before a document has to find that out. */
  checkTemplates(root: ObjectNode): void {
    for (const template of this.#templates) {
      const problems = template.types.map((type) => this.#tryTemplate(root, template, type));
      if (problems.length === 0 || problems.includes(undefined)) continue;
      const reason = `dynamic template [${template.name}] has invalid content: ${problems[0]?.message}`;
      throw mapperError(reason, problems[0]);
    }
  }

  #tryTemplate(root: ObjectNode, template: DynamicTemplate, type: DetectedType): TrawlError | undefined {
    const name = `__dynamic__${template.name}`;
    try {
      buildNode(root, name, mergeMember(undefined, template.definition(name, type), name, "update"), this.context);
      return undefined;
    } catch (error) {
      if (!(error instanceof TrawlError)) throw error;
      // What `{name}` stands for, such as an analyzer, is not known until there is a field.
      return error.message.includes(`analyzer [${name}]`) ? undefined : error;
    }
  }
}
