import { LARGE_REPLY_BYTES } from "../../base/admission/reply-room.js";
import { stringifyJson, type JsonObject } from "../../base/json.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import type { StoredDocument } from "../../engine/segment/segment.js";
import { compileMapping } from "../../mapping/compile-mapping.js";
import type { Mapping } from "../../mapping/mapping.js";
import { NO_SOURCE, WHOLE_SOURCE, type SourceFilter } from "../../mapping/source/source-filter.js";
import { storedFields } from "../../search/fetch/source-fields.js";
import type { Lookup } from "./get-documents.js";
import { visibleSource } from "./visible-source.js";

/** What a read wants to see of its document. Asking for stored fields turns the source off, unless it is asked for too. */
export interface DocumentView {
  readonly source: SourceFilter | undefined;
  readonly storedFields: readonly string[] | undefined;
}

const mappings = new WeakMap<IndexMetadata, Mapping>();

function fieldsOf(index: IndexMetadata, stored: StoredDocument, names: readonly string[]): JsonObject | undefined {
  let mapping = mappings.get(index);
  if (!mapping) mappings.set(index, (mapping = compileMapping(index.mapping, index.settings)));
  // Stored values are shown in their default format, in which `now` plays no part.
  const entries = storedFields({ reader: { mapping }, now: 0 }, names)({ stored });
  const found = entries.filter(([, values]) => values.length > 0);
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/** A large source is a piece of its own, so that the main thread neither decodes nor copies it. */
export function renderLookup(id: string, { index, document }: Lookup, view: DocumentView): string | Buffer[] {
  let json = `{"_index":${JSON.stringify(index.name)},"_id":${JSON.stringify(id)}`;
  if (!document) return `${json},"found":false}`;
  json += `,"_version":${document.version},"_seq_no":${document.seqNo},"_primary_term":${document.primaryTerm}`;
  if (document.routing !== undefined) json += `,"_routing":${JSON.stringify(document.routing)}`;
  json += ',"found":true';
  const filter = view.source ?? (view.storedFields?.includes("_source") === false ? NO_SOURCE : WHOLE_SOURCE);
  const source = visibleSource(index, document.source, filter);
  const fields = view.storedFields && fieldsOf(index, document, view.storedFields);
  const end = fields ? `,"fields":${stringifyJson(fields)}}` : "}";
  if (!source) return json + end;
  json += ',"_source":';
  return source.length < LARGE_REPLY_BYTES
    ? json + source.toString() + end
    : [Buffer.from(json), source, Buffer.from(end)];
}
