/** A resource's reference page, in Markdown. */
import { structuralSchema, type Schema } from "./json-schema.js";
import { API_VERSION, type ResourceKind } from "./resource-kind.js";

interface Field {
  readonly path: string;
  readonly schema: Schema;
  readonly isRequired: boolean;
}

const code = (text: string): string => `\`${text}\``;
const escaped = (text: string): string => text.replace(/[*|]/g, "\\$&");

function fieldsOf(parent: Schema, prefix: string): Field[] {
  return Object.entries(parent.properties ?? {}).flatMap(([name, schema]) => {
    const path = `${prefix}.${name}`;
    const field = { path, schema, isRequired: parent.required?.includes(name) ?? false };
    const items = schema.items ? [{ path: `${path}[]`, schema: schema.items, isRequired: false }] : [];
    return [field, ...items].flatMap((each) => [each, ...fieldsOf(each.schema, each.path)]);
  });
}

function typeOf(schema: Schema): string {
  const { type, minimum, maximum } = schema;
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (schema.additionalProperties) return "map";
  if (minimum !== undefined && maximum !== undefined) return `${minimum} to ${maximum}`;
  return type ?? "integer or string";
}

function defaultOf({ schema, isRequired }: Field): string {
  if (isRequired) return "required";
  return schema.default === undefined || schema.properties ? "" : code(JSON.stringify(schema.default));
}

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** Fields that share a rule and a name, such as each tier's, get one row. */
function ruleRows(fields: readonly Field[]): string[][] {
  const rows = new Map<string, string[]>();
  for (const { path, schema } of fields) {
    for (const { message, fieldPath = "" } of schema["x-kubernetes-validations"] ?? []) {
      const general = (path + fieldPath).replace(/^spec\.(masters|coordinators|data\.\w+)\./, "TIER.");
      const key = `${general} ${message}`;
      rows.set(key, [code(rows.has(key) ? general : path + fieldPath), escaped(message)]);
    }
  }
  return [...rows.values()];
}

const WRITTEN = "`npm run generate:api` writes this page from the schema in `operator/api`.";
const REFUSES = "`kubectl apply` refuses a resource that breaks a rule, and names the field.";

function tablesOf(resource: ResourceKind): Record<"spec" | "rules" | "status", string> {
  const spec = fieldsOf(structuralSchema(resource.spec), "spec");
  const status = fieldsOf(structuralSchema(resource.status), "status");
  const described = (fields: readonly Field[]): Field[] => fields.filter(({ schema }) => schema.description);
  const meaning = ({ schema }: Field): string => escaped(schema.description ?? "");
  return {
    spec: table(
      ["Field", "Type", "Default", "Meaning"],
      described(spec).map((field) => [code(field.path), typeOf(field.schema), defaultOf(field), meaning(field)]),
    ),
    rules: table(
      ["Field", "Message"],
      [
        ...resource.rules.map(({ message }) => [code(message.split(/[. ]/)[0]), message]),
        ...ruleRows([{ path: "spec", schema: structuralSchema(resource.spec), isRequired: true }, ...spec]),
      ],
    ),
    status: table(
      ["Field", "Type", "Meaning"],
      described(status).map((field) => [code(field.path), typeOf(field.schema), meaning(field)]),
    ),
  };
}

export function referencePage(resource: ResourceKind): string {
  const { spec, rules, status } = tablesOf(resource);
  return [
    `# ${resource.kind}`,
    `${resource.description} Its API version is ${code(API_VERSION)}, and [kubernetes.md](kubernetes.md) is the guide.`,
    WRITTEN,
    ...[
      "## Spec",
      spec,
      "## Rules",
      `${REFUSES} \`TIER\` stands for each tier that has it.`,
      rules,
      "## Status",
      status,
    ],
  ].join("\n\n");
}

export function contentsPage(resources: readonly ResourceKind[]): string {
  return [
    "# Resources inside a cluster",
    `Their API version is ${code(API_VERSION)}, and [gitops.md](gitops.md) is the guide. Each has its spec, its rules and its status here.`,
    `${REFUSES} ${WRITTEN}`,
    ...resources.flatMap((resource) => [
      `## ${resource.kind}`,
      resource.description,
      ...Object.values(tablesOf(resource)),
    ]),
  ].join("\n\n");
}
