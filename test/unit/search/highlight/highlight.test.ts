import { buildShard } from "../../../support/build-shard.js";
import { fetchHits } from "../../../support/fetch-hits.js";
import { Random } from "../../../support/random.js";

const mapping = {
  properties: { body: { type: "text" }, title: { type: "text" }, tag: { type: "keyword" }, n: { type: "long" } },
};

function highlight(document: object, query: object, options: object = {}, settings = {}): Record<string, string[]> {
  const shard = buildShard({ mapping, settings, segments: [[document]] });
  const body = {
    query: { bool: { should: [query, { match_all: {} }] } },
    highlight: { fields: { "*": {} }, ...options },
  };
  return fetchHits(shard, body)[0].highlight;
}

const fox = { match: { body: "fox" } };

test.each<[object, string | undefined]>([
  [{ match: { body: "QUICK dog" } }, "The <em>quick</em> brown fox, a <em>quick</em> fox"],
  [{ match_phrase: { body: "quick fox" } }, "The quick brown fox, a <em>quick</em> <em>fox</em>"],
  [{ match_phrase: { body: { query: "the brown", slop: 1 } } }, "<em>The</em> quick <em>brown</em> fox, a quick fox"],
  [{ match_phrase: { body: "fox fox" } }, undefined],
  [{ prefix: { body: "br" } }, "The quick <em>brown</em> fox, a quick fox"],
  [{ fuzzy: { body: "brwn" } }, "The quick <em>brown</em> fox, a quick fox"],
  [{ range: { body: { gt: "quick" } } }, "<em>The</em> quick brown fox, a quick fox"],
  [{ bool: { filter: { term: { body: "a" } }, must_not: fox } }, "The quick brown fox, <em>a</em> quick fox"],
])("%j marks its own words", (query, expected) => {
  expect(highlight({ body: "The quick brown fox, a quick fox" }, query)?.body[0]).toBe(expected);
});

test("other fields are marked only without require_field_match", () => {
  const document = { body: "fox", title: "red fox", n: 1 };
  expect(highlight(document, fox)).toEqual({ body: ["<em>fox</em>"] });
  expect(highlight(document, fox, { require_field_match: false }).title).toEqual(["red <em>fox</em>"]);
});

test("highlight_query replaces the search's query", () => {
  const options = { highlight_query: { match: { body: "red" } } };
  expect(highlight({ body: "red fox" }, fox, options).body).toEqual(["<em>red</em> fox"]);
});

test("a keyword is marked whole, value by value", () => {
  const query = { wildcard: { tag: "New*" } };
  expect(highlight({ tag: ["New York. NY", "Boston"] }, query, { fragment_size: 3 })).toEqual({
    tag: ["<em>New York. NY</em>"],
  });
});

test("tags stay as they are while the text is escaped", () => {
  const options = { encoder: "html", pre_tags: ["<b>"], post_tags: ["</b>"] };
  expect(highlight({ body: "<i>fox</i> & 'co'" }, fox, options).body).toEqual([
    "&lt;i&gt;<b>fox</b>&lt;&#x2F;i&gt; &amp; &#x27;co&#x27;",
  ]);
});

describe("snippets", () => {
  const body =
    "A fox ran past the old mill. Nothing else happened that day. Fox met fox. The last fox slept in the barn.";
  const [first, best, last] = [
    "A <em>fox</em> ran past the old mill.",
    "<em>Fox</em> met <em>fox</em>.",
    "The last <em>fox</em> slept in the barn.",
  ];

  test("are sentences, the best of them, in the order asked for", () => {
    expect(highlight({ body }, fox, { fragment_size: 35 }).body).toEqual([first, best, last]);
    expect(highlight({ body }, fox, { fragment_size: 35, number_of_fragments: 2 }).body).toEqual([first, best]);
    expect(highlight({ body }, fox, { fragment_size: 35, order: "score" }).body).toEqual([best, first, last]);
  });

  test("are whole values when no number is set", () => {
    expect(
      highlight({ body: ["fox. Dog.", "cat", "a fox"] }, fox, { number_of_fragments: 0, fragment_size: 1 }).body,
    ).toEqual(["<em>fox</em>. Dog.", "a <em>fox</em>"]);
  });

  test("fall back on the start of the text with no_match_size", () => {
    expect(highlight({ body }, { match: { body: "owl" } }, { no_match_size: 8 }).body).toEqual(["A fox ran"]);
  });

  test("are real text, split no character, and between them mark every match once", () => {
    const random = new Random(5);
    const pieces = ["fox ", "Fox. ", "dog ", "Cat! ", "😀😀😀", "漢字 ", "e.g. ", "(x) ", "extraordinarily-long-word "];
    const texts = Array.from({ length: 60 }, () =>
      Array.from({ length: 40 }, () => ` ${random.pick(pieces)}`).join(""),
    );
    const shard = buildShard({ mapping, segments: [texts.map((text) => ({ body: text }))] });
    for (const size of [1, 7, 30, 100]) {
      const options = { fields: { body: { fragment_size: size, number_of_fragments: 100 } } };
      for (const hit of fetchHits(shard, { query: fox, size: 60, highlight: options })) {
        const snippets: string[] = hit.highlight.body;
        expect(snippets.join(" ").match(/<em>fox<\/em>/gi)).toHaveLength(hit._source.body.match(/fox/gi).length);
        for (const snippet of snippets) {
          expect(hit._source.body).toContain(snippet.replace(/<\/?em>/g, ""));
          expect(snippet).not.toMatch(/\p{Cs}/u);
        }
      }
    }
  });
});

test("text past the index's limit is an error unless the request settles for less", () => {
  const settings = { "index.highlight.max_analyzed_offset": "12" };
  const document = { body: "fox and foxes and fox" };
  expect(() => highlight(document, fox, {}, settings)).toThrow("index.highlight.max_analyzed_offset");
  expect(highlight(document, fox, { max_analyzed_offset: 11 }, settings).body).toEqual([
    "<em>fox</em> and foxes and fox",
  ]);
});
