import { structuralSchema } from "./json-schema.js";
import { GROUP, VERSION, type ResourceKind } from "./resource-kind.js";

export function customResourceDefinition(resource: ResourceKind): object {
  const { kind, plural } = resource;
  // The API server drops what is empty, and a later server-side apply would take that for a conflict.
  const [shortNames, rules] = [resource.shortNames, resource.rules].map((list) => (list.length > 0 ? list : undefined));
  const openAPIV3Schema = {
    type: "object",
    description: resource.description,
    required: ["spec"],
    properties: {
      apiVersion: { type: "string" },
      kind: { type: "string" },
      metadata: { type: "object" },
      spec: structuralSchema(resource.spec),
      status: structuralSchema(resource.status),
    },
    "x-kubernetes-validations": rules,
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: "Namespaced",
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        shortNames,
        categories: ["trawl-all"],
      },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: resource.columns,
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}
