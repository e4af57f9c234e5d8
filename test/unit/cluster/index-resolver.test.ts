import { resolveDateMathName } from "../../../node/cluster/date-math-name.js";
import {
  documentRouting,
  resolveIndices,
  resolveSingleIndex,
  resolveWriteIndex,
  type IndicesOptions,
} from "../../../node/cluster/index-resolver.js";
import { changeIndexState } from "../../../node/cluster/metadata/index-lifecycle.js";
import { EVERY_INDEX, OPEN, OPEN_AND_CLOSED } from "../../../node/http/indices-options.js";
import { context, stateWith, uuids } from "../../support/cluster.js";

const red = { term: { colour: "red" } };
const blue = { term: { colour: "blue" } };
const created = stateWith({
  "log-1": { aliases: { logs: {}, red: { filter: red, routing: "r" }, blue: { filter: blue }, both: {} } },
  "log-2": { aliases: { logs: { is_write_index: true }, both: {} } },
  "log-old": {},
  secret: { settings: { hidden: true }, aliases: { veiled: { is_hidden: true }, frozen: { is_write_index: false } } },
  ".system": { settings: { hidden: true } },
  constructor: {},
});
const state = changeIndexState(created, { ...uuids(created, "log-old"), state: "close" });
const SEARCH: IndicesOptions = {
  ignoreUnavailable: false,
  allowNoIndices: true,
  expand: OPEN,
  forbidClosed: true,
  now: 0,
};

function resolve(expressions: string, options: Partial<IndicesOptions> = {}): ReturnType<typeof resolveIndices> {
  return resolveIndices(state, expressions.split(","), { ...SEARCH, ...options });
}

test.each<[string, Partial<IndicesOptions>, string]>([
  ["log-2,log-1,logs", {}, "log-1 log-2"],
  ["log-*", {}, "log-1 log-2"],
  ["log-*", { expand: OPEN_AND_CLOSED, forbidClosed: false }, "log-1 log-2 log-old"],
  ["log-*,-log-2", {}, "log-1"],
  ["log-*,-*2,-absent,log-2", {}, "log-1 log-2"],
  ["re*", {}, "log-1"],
  ["re*", { forbidAliases: true }, ""],
  ["se*,ve*,*system", {}, ""],
  ["se*", { expand: EVERY_INDEX }, "secret"],
  ["veiled", {}, "secret"],
  [".*", {}, ".system"],
  ["constructor", {}, "constructor"],
  ["absent,log-old,log-1", { ignoreUnavailable: true }, "log-1"],
])("%s with %j gives [%s]", (expressions, options, names) => {
  expect(
    resolve(expressions, options)
      .map(({ index }) => index.name)
      .join(" "),
  ).toBe(names);
});

test.each([undefined, ["_all"], ["*"]])(
  "%j passes over hidden indices, even those with a visible alias",
  (expressions) => {
    const resolved = resolveIndices(state, expressions, SEARCH);
    expect(resolved.map(({ index }) => index.name)).toEqual(["constructor", "log-1", "log-2"]);
    expect(resolved.map(({ filter }) => filter)).toEqual([undefined, undefined, undefined]);
  },
);

test.each<[string, Partial<IndicesOptions>, string]>([
  ["toString", {}, "index_not_found_exception"],
  ["log-1,-log-1", {}, "index_not_found_exception"],
  ["log-1,none*", { allowNoIndices: false }, "index_not_found_exception"],
  ["log-old", {}, "index_closed_exception"],
  ["_private", {}, "invalid_index_name_exception"],
  ["logs", { forbidAliases: true }, "illegal_argument_exception"],
])("%s with %j fails with %s", (expressions, options, type) => {
  expect(() => resolve(expressions, options)).toThrow(expect.objectContaining({ type }));
});

test("filters and routing add up, and any unrestricted way to the index lifts them", () => {
  expect(resolve("red")[0]).toMatchObject({ filter: red, routing: ["r"] });
  expect(resolve("red,blue")[0]).toMatchObject({ filter: { bool: { should: [red, blue] } }, routing: undefined });
  for (const names of ["red,logs", "red,log-1"]) {
    expect(resolve(names)[0]).toMatchObject({ filter: undefined, routing: undefined });
  }
});

test("a write goes to the write index, and a get needs an alias with one index", () => {
  expect(resolveWriteIndex(state, "logs")?.index.name).toBe("log-2");
  expect(resolveWriteIndex(state, "absent")).toBeUndefined();
  for (const name of ["both", "frozen"]) expect(() => resolveWriteIndex(state, name)).toThrow("no write index");
  expect(() => resolveWriteIndex(state, "log-old")).toThrow("closed");
  expect(resolveSingleIndex(state, "frozen").index.name).toBe("secret");
  expect(() => resolveSingleIndex(state, "logs")).toThrow("more than one index");
});

test("a request may repeat its alias's routing, but not contradict it", () => {
  const target = resolveSingleIndex(state, "red");
  expect([documentRouting(target, undefined), documentRouting(target, "r")]).toEqual(["r", "r"]);
  expect(() => documentRouting(target, "other")).toThrow("rejecting operation");
});

test.each([
  ["<log-{now/d}>", "log-2030.01.31"],
  ["<log-{now/M-1M{yyyy.MM}}-000001>", "log-2029.12-000001"],
  ["<log-{now/d{yyyy.MM.dd|+12:00}}>", "log-2030.02.01"],
  ["<a\\{b\\}-{now/y}>", "a{b}-2030.01.01"],
  ["log-{now}", "log-{now}"],
])("the name %s becomes %s", (name, resolved) => {
  expect(resolveDateMathName(name, context.now)).toBe(resolved);
});

test.each(["<log-{now/d>", "<log-{later}>", "<log-{now{yyyy|Mars/Base}}>"])("the name %s is refused", (name) => {
  expect(() => resolveDateMathName(name, 0)).toThrow(expect.objectContaining({ status: 400 }));
});
