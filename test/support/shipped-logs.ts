/** Log lines of pods, for the tests that replay what shippers send. */
import type { Reply, TestNode } from "./start-node.js";

export interface Line {
  readonly time: string;
  readonly text: string;
  readonly labels: Record<string, string>;
}

export const START = Date.UTC(2030, 0, 31, 12);

const LABELS = [{ app: "web" }, { "app.kubernetes.io/name": "db" }, { app: "web", "app.kubernetes.io/name": "db" }];

/** One a second. */
export const LINES: Line[] = Array.from({ length: 30 }, (_, n) => ({
  time: new Date(START + 1000 * n).toISOString(),
  text: `Served request r${n} for ${n % 2 ? "José" : "Ann"}`,
  labels: LABELS[n % LABELS.length],
}));

export function bulkOf(action: object, event: (line: Line, n: number) => object): object[] {
  return LINES.flatMap((line, n) => [action, event(line, n)]);
}

export function expectCreated({ status, body }: Reply, count = LINES.length): void {
  expect(status).toBe(200);
  const items = body.items.map((item: object) => Object.values(item)[0]);
  expect(items.map((item: { status: number; error?: object }) => item.error ?? item.status)).toEqual(
    new Array(count).fill(201),
  );
}

/** Each line is found by a word of its own together with its labels. */
export async function expectSearchable(
  node: Pick<TestNode, "request">,
  index: string,
  fields: { readonly text: string; readonly labels: string },
): Promise<void> {
  await node.request("POST", `/${index}/_refresh`);
  const searches = LINES.flatMap(({ labels }, n) => {
    const filter = Object.entries(labels).map(([name, value]) => ({ match: { [`${fields.labels}.${name}`]: value } }));
    return [{}, { size: 0, query: { bool: { must: { match: { [fields.text]: `r${n}` } }, filter } } }];
  });
  const { body } = await node.request("POST", `/${index}/_msearch`, searches);
  expect(body.responses.map((each: Reply["body"]) => each.error ?? each.hits.total.value)).toEqual(LINES.map(() => 1));
}
