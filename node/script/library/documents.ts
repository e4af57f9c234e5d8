/** `doc` and what it holds. The search provides the values. */
import { asInt, asString } from "../casts.js";
import { Thrown } from "../meter.js";
import { JavaList, JavaObject, type Value } from "../values.js";
import { javaClass } from "./java-class.js";

export abstract class DocLookup extends JavaObject {
  readonly className = "LeafDocLookup";
  abstract has(field: string): boolean;
  abstract values(field: string): Value[];

  override lookUp(field: Value): JavaList {
    return new JavaList(this.values(asString(field)), "ScriptDocValues");
  }
}

function valueAt({ items }: JavaList, index: number): Value {
  if (index >= 0 && index < items.length) return items[index];
  if (items.length > 0)
    throw new Thrown("IndexOutOfBoundsException", `Index ${index} out of bounds for length ${items.length}`);
  throw new Thrown(
    "IllegalStateException",
    "A document doesn't have a value for a field! Use doc[<field>].size()==0 to check if a document is missing a field!",
  );
}

export const DOCUMENT_CLASSES = [
  javaClass<DocLookup>({
    name: "LeafDocLookup",
    methods: { get: (self, field) => self.lookUp(field), containsKey: (self, field) => self.has(asString(field)) },
  }),
  javaClass<JavaList>({
    name: "ScriptDocValues",
    parents: ["List"],
    methods: {
      getValue: (self) => valueAt(self, 0),
      getValues: (self) => self,
      get: (self, index) => valueAt(self, asInt(index)),
    },
  }),
];
