import { registerFaults, type Attempt, type Observation } from "./register-history.js";

export interface StoredDocument {
  readonly id: string;
  readonly seqNo: number;
  readonly term: number;
  readonly version: number;
  readonly source: { readonly serial?: number; readonly marks?: Record<string, true>; readonly value?: number };
}

export interface Insert {
  /** Set once it is acknowledged. */
  stored?: Pick<StoredDocument, "id" | "seqNo" | "term">;
  deletion?: "unknown" | "acknowledged";
}

/** What clients sent and what they were told, to be compared with what the cluster holds in the end. */
export class Ledger {
  /** By the serial number in the document, which shows a double even under another id. */
  readonly inserts = new Map<number, Insert>();
  /** Each update adds one mark to a document. By document id, the marks that were acknowledged. */
  readonly marks = new Map<string, string[]>();
  readonly registers = new Map<string, { first: Observation; attempts: Attempt[] }>();

  /** What is wrong with these documents; nothing if they are what clients were promised. */
  faults(documents: readonly StoredDocument[]): string[] {
    const byId = new Map(documents.map((document) => [document.id, document]));
    const inserted = documents.filter(({ id }) => !this.marks.has(id) && !this.registers.has(id));
    const faults = [...this.#insertFaults(inserted), ...this.#markFaults(byId), ...this.#registerFaults(byId)];
    return byId.size === documents.length ? faults : ["two documents have one id", ...faults];
  }

  *#insertFaults(documents: readonly StoredDocument[]): Generator<string> {
    const bySerial = new Map<number | undefined, StoredDocument>();
    for (const document of documents) {
      const { serial } = document.source;
      if (!this.inserts.has(serial!)) yield `[${document.id}] was never sent`;
      if (bySerial.has(serial)) yield `insert ${serial} is doubled: [${bySerial.get(serial)!.id}] and [${document.id}]`;
      bySerial.set(serial, document);
    }
    for (const [serial, { stored, deletion }] of this.inserts) {
      const found = bySerial.get(serial);
      if (!stored) continue;
      if (!found) {
        if (!deletion) yield `[${stored.id}] was acknowledged and lost`;
      } else if (deletion === "acknowledged") {
        yield `[${stored.id}] was deleted and came back`;
      } else if (found.id !== stored.id || found.seqNo !== stored.seqNo || found.term !== stored.term) {
        yield `insert ${serial} was acknowledged as ${JSON.stringify(stored)} and is now ${JSON.stringify(found)}`;
      }
    }
  }

  *#markFaults(byId: ReadonlyMap<string, StoredDocument>): Generator<string> {
    for (const [id, acknowledged] of this.marks) {
      const marks = Object.keys(byId.get(id)?.source.marks ?? {});
      const version = byId.get(id)?.version ?? 0;
      for (const mark of acknowledged)
        if (!marks.includes(mark)) yield `update ${mark} of [${id}] was acknowledged and lost`;
      if (version !== marks.length) yield `[${id}] shows ${marks.length} updates but has version ${version}`;
    }
  }

  *#registerFaults(byId: ReadonlyMap<string, StoredDocument>): Generator<string> {
    for (const [id, history] of this.registers) {
      const document = byId.get(id);
      const last = document && { value: document.source.value!, seqNo: document.seqNo, term: document.term };
      for (const fault of last ? registerFaults({ ...history, last }) : ["it is lost"]) yield `[${id}]: ${fault}`;
    }
  }
}
