import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileRows } from "../../../../node/cli/load/file-rows.js";
import { TextFile } from "../../../../node/cli/load/text-file.js";
import { scratchDirectory } from "../../../support/start-node.js";

const directory = scratchDirectory();
const notes: string[] = [];

/** Each document's JSON, or `LINE: problem`. */
async function read(contents: string | Buffer, options: Parameters<typeof fileRows>[1] = {}): Promise<string[]> {
  const path = join(directory, "rows.txt");
  writeFileSync(path, contents);
  const rows = [];
  for await (const row of await fileRows(new TextFile(path), options, (note) => notes.push(note))) {
    rows.push("json" in row ? row.json : `${row.line}: ${row.problem}`);
  }
  return rows;
}

describe("CSV", () => {
  const clean = 'fish,kg,day,note\ncod,2,2025-03-14,"cold, wet"\nling,1250.5,2025-04-02,\n';
  const documents = [
    '{"fish":"cod","kg":2.0,"day":"2025-03-14","note":"cold, wet"}',
    '{"fish":"ling","kg":1250.5,"day":"2025-04-02"}',
  ];

  test.each([
    ["clean", clean],
    ["CRLF and a byte order mark", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["bare carriage returns", clean.replaceAll("\n", "\r")],
    ["no last newline", clean.trimEnd()],
    ["blank rows", `\n${clean.replaceAll("\n", "\n,,,\n\n")}`],
    ["a title", `Catches, by day\n\n${clean}`],
    ["a padded title", `Catches,,,\n,,,\n${clean}`],
    ["trailing delimiters", clean.replaceAll("\n", ",\n")],
    ["spaces", 'fish, kg, day, note\ncod , 2, 2025-03-14, "cold, wet"\nling, 1250.5, 2025-04-02, \n'],
    ["a repeated header", clean.replace("ling", "fish,kg,day,note\nling")],
    ["tabs", "fish\tkg\tday\tnote\ncod\t2\t2025-03-14\tcold, wet\nling\t1250.5\t2025-04-02\t\n"],
    ["European", "sep=;\nfish;kg;day;note\ncod;2;14.03.2025;cold, wet\nling;1.250,5;02.04.2025;\n"],
    ["American", 'fish,kg,day,note\ncod,2,3/14/2025,"cold, wet"\nling,"1,250.5",4/2/2025,\n'],
  ])("%s", async (_, contents) => {
    expect(await read(contents)).toEqual(documents);
  });

  test("codes stay text, wide integers exact, and markers of no value empty", async () => {
    expect(await read("zip,n,ok,code\n10115,9007199254740993,TRUE,NA\n01067,N/A,false,DE\n")).toEqual([
      '{"zip":"10115","n":9007199254740993,"ok":true,"code":"NA"}',
      '{"zip":"01067","ok":false,"code":"DE"}',
    ]);
  });

  test("a stray word keeps its column text, and is pointed out", async () => {
    expect(await read("fish,weight\n,kg\ncod,1\nling,2\n")).toContain('{"fish":"cod","weight":"1"}');
    expect(notes.at(-1)).toMatch(/:2: column \[weight\] is loaded as text, since \[kg\]/);
  });

  test("a row of the wrong width is rejected by the line on which it starts", async () => {
    expect(await read('a,b\r\n"two\r\nlines",x\r\n\r\nshort\r\nx,y,z\r\nx,y\r\n')).toEqual([
      '{"a":"two\\nlines","b":"x"}',
      "5: expected 2 cells but found 1",
      expect.stringContaining("6: expected 2 cells but found 3"),
      '{"a":"x","b":"y"}',
    ]);
  });

  test.each([
    ["a;b\nx;1.234\n", /:2: \[1.234\] in column \[b\].*--decimal comma/, { decimal: "comma" }, '{"a":"x","b":1234}'],
    ["a,b\nx,01/02/2024\n", /:2: .*--date-order dmy/, { dateOrder: "dmy" }, '{"a":"x","b":"2024-02-01"}'],
    ["a,b\nx,01/02/2024\n", /--text/, { text: ["b"] }, '{"a":"x","b":"01/02/2024"}'],
    ["a,2024\nx,1\n", /:1: .*looks like data.*--header-line/, { headerLine: 1 }, '{"a":"x","2024":1}'],
    ["a;b,c\nx;y,z\n", /--delimiter/, { delimiter: ";" }, '{"a":"x","b,c":"y,z"}'],
  ] as const)("%j is ambiguous until an option settles it", async (contents, error, options, expected) => {
    await expect(read(contents)).rejects.toThrow(error);
    expect(await read(contents, options)).toEqual([expected]);
  });

  test.each([
    ["a,a\nx,y\n", "two columns are named [a]"],
    ["a,,c\nx,y,z\n", "column 2 has no name"],
    ['a,b\nx,y\nx,"y\nx,y\n', ":3: a quote is never closed"],
    [Buffer.from("a,b\né,x\n", "latin1"), "not UTF-8"],
    [Buffer.from("a,b\nx,y\n", "utf16le"), "not UTF-8"],
  ])("names what is wrong with a file (%#)", async (contents, error) => {
    await expect(read(contents)).rejects.toThrow(error);
  });
});

describe("JSON", () => {
  test.each([
    ["lines", '\ufeff{"n":1.50}\r\n\r\n{"s":"]\\"}"}'],
    ["an array", '[{"n":1.50},{"s":"]\\"}"}]'],
    ["an indented array", '[\r\n  {\r\n    "n":1.50\r\n  },\r\n  {"s":"]\\"}"}\r\n]\r\n'],
    ["indented objects", '{\n  "n":1.50\n}\n{\n  "s":"]\\"}"\n}\n'],
  ])("%s", async (_, contents) => {
    expect(await read(contents)).toEqual(['{"n":1.50}', '{"s":"]\\"}"}']);
  });

  test("documents may straddle the pieces in which a file is read", async () => {
    const documents = Array.from({ length: 3000 }, (_, n) => JSON.stringify({ n, s: 'é"\\'.repeat(n % 20) }));
    expect(await read(`[${documents.join(",\r\n")}]`)).toEqual(documents);
    expect(await read(documents.join("\r\n"))).toEqual(documents);
  });

  test("bad entries are rejected by line, and a cut-off file is noticed", async () => {
    expect(await read('{"a":\n{"b":1}\n7\n')).toEqual([
      expect.stringContaining("1: not valid JSON"),
      '{"b":1}',
      "3: a document must be a JSON object",
    ]);
    expect(await read('[{"a":1},\n7,\n{"b":')).toEqual([
      '{"a":1}',
      "2: a document must be a JSON object",
      expect.stringContaining("3: this value never ends"),
    ]);
    expect(await read('[{"a":1},')).toEqual(['{"a":1}', expect.stringContaining("never closed")]);
  });

  test("a bulk request is not mistaken for documents", async () => {
    await expect(read('{"index":{"_id":"1"}}\n{"a":1}\n')).rejects.toThrow("POST it to _bulk");
  });
});
