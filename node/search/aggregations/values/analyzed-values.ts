import { illegalArgument } from "../../../base/errors.js";
import { DocumentReader } from "../../fetch/fetched-document.js";
import { fieldValues } from "../../fetch/source-values.js";
import type { DocAddress } from "../../shard-reader.js";
import type { ShardJob } from "../shard-job.js";
import { documentValues } from "./document-values.js";
import { spelt } from "./key-format.js";
import { computedValues, type FieldValues } from "./value-source.js";

export interface TextParams {
  readonly field: string;
  /** Where in the source the text is, if not where the mapping says. */
  readonly sourceFields: readonly string[] | undefined;
  readonly dropsDuplicates: boolean;
}

/** A run of this many tokens that another document had too is taken for a copy. */
const COPIED_TOKENS = 6;
const [RUN_BYTES, TOKEN_BYTES] = [100, 120];

/** The terms of a text field, from analyzing each document's source again. */
export function analyzedValues(job: ShardJob, { field, sourceFields, dropsDuplicates }: TextParams): FieldValues {
  const { reader } = job.context;
  const type = reader.mapping.field(field);
  if (!type) {
    const { format } = computedValues("string", () => []);
    return { type, format: { ...format, unmapped: true }, missing: undefined };
  }
  if (type.storage === "keyword" && type.family === "string") {
    return computedValues("string", documentValues(job, { type, missing: undefined }));
  }
  if (type.storage !== "text") {
    throw illegalArgument(
      `Field [${field}] of type [${type.type}] is not supported for aggregation [significant_text]`,
    );
  }
  const documents = new DocumentReader(reader);
  const source = { ...type, sourcePaths: sourceFields ?? type.sourcePaths };
  const original = dropsDuplicates ? copyFilter(job) : undefined;
  return computedValues("string", (address) => {
    const { parsed, nestedPath } = documents.read(address);
    const found = new Set<string>();
    for (const value of fieldValues(parsed, source, nestedPath)) {
      if (typeof value === "object") continue;
      const terms: string[] = [];
      for (const { tokens } of type.indexAnalyzer.analyzeInPieces(String(value), (bytes) => job.budget.expect(bytes))) {
        for (const { term } of tokens) terms.push(term);
        job.budget.expect(TOKEN_BYTES * (terms.length + found.size));
      }
      for (const term of original?.(terms, address) ?? terms) found.add(term);
    }
    return Array.from(found, (term) => spelt(Buffer.from(term))).sort();
  });
}

function copyFilter(job: ShardJob): (terms: readonly string[], address: DocAddress) => string[] {
  const firstSeen = new Map<string, DocAddress>();
  return (terms, address) => {
    const copied = new Uint8Array(terms.length);
    for (let end = COPIED_TOKENS; end <= terms.length; end++) {
      const run = terms.slice(end - COPIED_TOKENS, end).join(" ");
      const first = firstSeen.get(run);
      if (!first) {
        job.budget.hold(RUN_BYTES + run.length);
        firstSeen.set(run, address);
      } else if (first.doc !== address.doc || first.segment !== address.segment)
        copied.fill(1, end - COPIED_TOKENS, end);
    }
    return terms.filter((_, i) => copied[i] === 0);
  };
}
