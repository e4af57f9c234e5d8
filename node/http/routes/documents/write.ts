import { illegalArgument, TrawlError } from "../../../base/errors.js";
import { writeDocument } from "../../../coordinator/documents/write-document.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import type { WriteRequest } from "../../../engine/operation.js";
import { NO_BODY } from "../../request-body.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { SOURCE_PARAMETERS } from "../../source-parameters.js";
import {
  INGEST_PARAMETERS,
  requiredBody,
  VERSION_PARAMETERS,
  WRITE_PARAMETERS,
  writeModifiers,
  writeOptions,
} from "../../write-parameters.js";

const INDEX_PARAMETERS = [...WRITE_PARAMETERS, ...VERSION_PARAMETERS, ...INGEST_PARAMETERS, "op_type"];

const AS_A_WRITE: Pick<Route, "share" | "refused"> = {
  share: "write",
  refused: ({ params }, { type }, node) => void node.admission.rejectedDocuments.add(params.string("index")!, type),
};

async function write(kind: WriteRequest["kind"], request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const action = {
    kind,
    index: params.string("index") ?? "",
    id: params.string("id"),
    routing: params.string("routing"),
    modifiers: writeModifiers(params),
  };
  const body = kind === "delete" ? NO_BODY : requiredBody(request);
  const { status, json, index, id, routing } = await node.coordinatingWrites.during(body.length, () =>
    writeDocument(node, action, body, writeOptions(request)).catch((error: unknown) => {
      node.admission.rejectedDocuments.add(action.index, TrawlError.from(error).type);
      throw error;
    }),
  );
  if (status !== 201) return { status, rendered: json };
  const query = routing === undefined ? "" : `?routing=${encodeURIComponent(routing)}`;
  const location = `/${encodeURIComponent(index)}/_doc/${encodeURIComponent(id)}${query}`;
  return { status, rendered: json, headers: { Location: location } };
}

function opType({ params }: RestRequest, allowed: readonly ("index" | "create")[]): "index" | "create" {
  const text = params.string("op_type")?.toLowerCase() ?? allowed[0];
  const kind = allowed.find((candidate) => candidate === text);
  if (!kind) throw illegalArgument(`opType must be '${allowed.join("' or '")}', found: [${text}]`);
  return kind;
}

const index: Route["handle"] = (request, node) => write(opType(request, ["index", "create"]), request, node);

export const documentRoutes: Route[] = [
  {
    methods: ["PUT", "POST"],
    privilege: "index:create_doc",
    ...AS_A_WRITE,
    paths: ["/{index}/_doc/{id}", "/{index}/{type}/{id}"],
    params: INDEX_PARAMETERS,
    handle: index,
  },
  {
    methods: ["POST"],
    privilege: "index:create_doc",
    ...AS_A_WRITE,
    paths: ["/{index}/_doc", "/{index}/{type}"],
    params: INDEX_PARAMETERS,
    handle: index,
  },
  {
    methods: ["PUT", "POST"],
    privilege: "index:create_doc",
    ...AS_A_WRITE,
    paths: ["/{index}/_create/{id}", "/{index}/{type}/{id}/_create"],
    params: INDEX_PARAMETERS,
    handle: (request, node) => write(opType(request, ["create"]), request, node),
  },
  {
    methods: ["POST"],
    privilege: "index:index",
    ...AS_A_WRITE,
    paths: ["/{index}/_update/{id}", "/{index}/{type}/{id}/_update"],
    params: [
      ...WRITE_PARAMETERS,
      ...VERSION_PARAMETERS,
      ...SOURCE_PARAMETERS,
      ...["retry_on_conflict", "require_alias", "include_source_on_error"],
    ],
    handle: (request, node) => write("update", request, node),
  },
  {
    methods: ["DELETE"],
    privilege: "index:delete",
    ...AS_A_WRITE,
    paths: ["/{index}/_doc/{id}", "/{index}/{type}/{id}"],
    params: [...WRITE_PARAMETERS, ...VERSION_PARAMETERS],
    handle: (request, node) => write("delete", request, node),
  },
];
