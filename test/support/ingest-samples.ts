/** A processor, a source, and what it makes of that: the fields that it adds or changes, or a part of its error. */
export type IngestSample = readonly [processor: object, source: object, expected: object | string];

const FLOW = { source: { ip: "128.232.110.120", port: 34855 }, destination: { ip: "66.35.250.204", port: 80 } };

export const INGEST_SAMPLES: readonly IngestSample[] = [
  [
    { set: { field: "a.b", value: { "{{k}}": ["{{v.0}}-{{_index}}", 1] } } },
    { k: "x", v: [7] },
    { a: { b: { x: ["7-logs", 1] } } },
  ],
  [{ set: { field: "a", value: 2, override: false } }, { a: 1 }, {}],
  [{ set: { field: "a", copy_from: "b" } }, { b: { c: [1] } }, { a: { c: [1] } }],
  [{ set: { field: "a", value: "{{b}} {{{b}}}" } }, { b: '"' }, { a: '\\" "' }],
  [{ set: { field: "a.b", value: 1 } }, { a: "x" }, "cannot set [b] with parent object of type [java.lang.String]"],
  [{ set: { field: "a.2", value: 1 } }, { a: [0] }, "[2] is out of bounds for array with length [1]"],
  [{ set: { field: "a", value: 1, if: "ctx.b?.c == 2" } }, { b: { c: 2 } }, { a: 1 }],
  [{ append: { field: "a", value: ["x", "y"], allow_duplicates: false } }, { a: "x" }, { a: ["x", "y"] }],
  [{ append: { field: "a", value: "x" } }, {}, { a: ["x"] }],
  [{ remove: { field: ["a.0", "b"], ignore_missing: true } }, { a: [1, 2] }, { a: [2] }],
  [{ remove: { keep: ["a.b"] } }, { a: { b: 1, c: 2 }, d: 3 }, { a: { b: 1 }, d: undefined }],
  [{ rename: { field: "a", target_field: "a.b" } }, { a: 1 }, { a: { b: 1 } }],
  [{ rename: { field: "a", target_field: "b" } }, { a: 1, b: 2 }, "field [b] already exists"],
  [{ convert: { field: "a", type: "auto" } }, { a: ["1", "1.5", "TRUE", "x"] }, { a: [1, 1.5, true, "x"] }],
  [{ convert: { field: "a", type: "integer" } }, { a: "0x1f" }, { a: 31 }],
  [{ convert: { field: "a", type: "integer" } }, { a: "3000000000" }, "unable to convert [3000000000] to integer"],
  [{ convert: { field: "a", type: "string", target_field: "b" } }, { a: 1.5 }, { b: "1.5" }],
  [
    { date: { field: "a", formats: ["UNIX_MS", "dd MMM yyyy"], timezone: "{{z}}" } },
    { a: "04 Jul 2020", z: "Asia/Tokyo" },
    { "@timestamp": "2020-07-04T00:00:00.000+09:00" },
  ],
  [
    { date: { field: "a", formats: ["UNIX"], target_field: "a" } },
    { a: 1600000000.25 },
    { a: "2020-09-13T12:26:40.250Z" },
  ],
  [
    { date: { field: "a", formats: ["d MMMM yyyy"], locale: "fr", target_field: "a" } },
    { a: "12 juin 2010" },
    { a: "2010-06-12T00:00:00.000Z" },
  ],
  [
    { date: { field: "a", formats: ["YYYY-ww"], locale: "en-US", target_field: "a" } },
    { a: "2020-33" },
    { a: "2020-08-09T00:00:00.000Z" },
  ],
  [{ date: { field: "a", formats: ["ISO8601"] } }, { a: "soon" }, "unable to parse date [soon]"],
  [
    { grok: { field: "a", patterns: ["^%{INT:n:int}$", "%{IP:[c][ip]} (?<c.rest>.*)"] } },
    { a: "at ::1 x y" },
    { c: { ip: "::1", rest: "x y" } },
  ],
  [{ grok: { field: "a", patterns: ["%{IPV4:ip}"] } }, { a: "1.2.3.456 10.0.0.1_x" }, { ip: "10.0.0.1" }],
  [{ grok: { field: "a", patterns: ["(?<b>(?:(?!end).)*)end(?>s+)"] } }, { a: "the ends" }, { b: "the " }],
  [{ grok: { field: "a", patterns: ["(?m)x%{GREEDYDATA:b}"] } }, { a: "x1\n2" }, { b: "1\n2" }],
  [
    { grok: { field: "a", patterns: ["%{UUID}"] } },
    { a: "x" },
    "Provided Grok expressions do not match field value: [x]",
  ],
  [
    { dissect: { field: "a", pattern: "[%{+n/2} %{+n/1}] %{l->} %{?x} %{*k}=%{&k}", append_separator: "," } },
    { a: "[b a] W   y key=v w" },
    { n: "a,b", l: "W", key: "v w" },
  ],
  [{ dissect: { field: "a", pattern: "%{b},%{},%{c}" } }, { a: ",," }, { b: "", c: "" }],
  [
    { dissect: { field: "a", pattern: "%{*k}=%{&k}" } },
    { a: "_index=other" },
    "may not set the metadata field [_index]",
  ],
  [{ dot_expander: { field: "*", override: true } }, { "_source._id": "1" }, "may not set the metadata field [_id]"],
  [{ json: { field: "a", target_field: "b" } }, { a: '{"c":[1,null]}' }, { b: { c: [1, null] } }],
  [
    { json: { field: "a", add_to_root: true, add_to_root_conflict_strategy: "merge" } },
    { a: '{"b":{"c":1}}', b: { d: 2 } },
    { b: { c: 1, d: 2 } },
  ],
  [{ json: { field: "a", add_to_root: true } }, { a: '{"_index":"other"}' }, "cannot add the metadata field [_index]"],
  [
    { kv: { field: "a", field_split: " (?=\\w+=)", value_split: "=", strip_brackets: true, exclude_keys: ["z"] } },
    { a: 'b="x y" c=1=2 c=3 z=0' },
    { b: "x y", c: ["1=2", "3"] },
  ],
  [
    {
      kv: {
        field: "a",
        field_split: ",",
        value_split: ":",
        trim_key: " ",
        trim_value: " <>",
        prefix: "p_",
        target_field: "t",
      },
    },
    { a: " b : <1> " },
    { t: { p_b: "1" } },
  ],
  [{ kv: { field: "a", field_split: " ", value_split: "=" } }, { a: "_id=1" }, "may not set the metadata field [_id]"],
  [
    { csv: { field: "a", target_fields: ["b", "c", "d", "e"], trim: true, empty_value: 0 } },
    { a: '"x,""y""", z ,,w,more' },
    { b: 'x,"y"', c: "z", d: 0, e: "w" },
  ],
  [{ csv: { field: "a", target_fields: ["b"] } }, { a: '"x' }, "Unmatched quote"],
  [{ split: { field: "a", separator: "\\s*,\\s*" } }, { a: "x , y,,z,," }, { a: ["x", "y", "", "z"] }],
  [{ split: { field: "a", separator: ",", preserve_trailing: true } }, { a: "x,," }, { a: ["x", "", ""] }],
  [{ join: { field: "a", separator: "-" } }, { a: [1, "x", true] }, { a: "1-x-true" }],
  [{ sort: { field: "a", order: "desc" } }, { a: [2, 10, 1] }, { a: [10, 2, 1] }],
  [
    { gsub: { field: "a", pattern: "(?<=-)(\\w)(?<r>\\w*)", replacement: "${r}$1\\$" } },
    { a: ["ab-cd-ef"] },
    { a: ["ab-dc$-fe$"] },
  ],
  [{ gsub: { field: "a", pattern: "x*", replacement: "-" } }, { a: "axb" }, { a: "-a--b-" }],
  [{ trim: { field: "a", ignore_missing: true } }, { a: null }, {}],
  [
    { lowercase: { field: "a" } },
    { a: 1 },
    "field [a] of type [java.lang.Integer] cannot be cast to [java.lang.String]",
  ],
  [{ uppercase: { field: "a.b" } }, { a: {} }, "field [b] not present as part of path [a.b]"],
  [{ urldecode: { field: "a" } }, { a: "caf%C3%A9+au" }, { a: "café au" }],
  [{ html_strip: { field: "a" } }, { a: "<b>x</b> &amp; y" }, { a: "x & y" }],
  [{ bytes: { field: "a" } }, { a: "1.5 KB" }, { a: 1536 }],
  [
    { uri_parts: { field: "a", keep_original: false } },
    { a: "http://me:pw@example.com:81/a%20b.gif?k=v#top" },
    {
      url: {
        scheme: "http",
        domain: "example.com",
        port: 81,
        path: "/a b.gif",
        extension: "gif",
        query: "k=v",
        fragment: "top",
        user_info: "me:pw",
        username: "me",
        password: "pw",
      },
    },
  ],
  [{ dot_expander: { field: "a.b" } }, { "a.b": 1, a: { b: 0 } }, { a: { b: [0, 1] }, "a.b": undefined }],
  [{ dot_expander: { field: "*", path: "p" } }, { p: { "a.b": 1, c: 2 } }, { p: { a: { b: 1 }, c: 2 } }],
  [
    { foreach: { field: "a", processor: { uppercase: { field: "_ingest._value.n", ignore_failure: true } } } },
    { a: [{ n: "x" }, {}] },
    { a: [{ n: "X" }, {}] },
  ],
  [{ foreach: { field: "a", processor: { uppercase: { field: "_ingest._key" } } } }, { a: { x: 1 } }, { a: { X: 1 } }],
  [{ script: { source: "ctx.b = ctx.a / params.n", params: { n: 2 } } }, { a: 7 }, { b: 3 }],
  [{ fail: { message: "no {{a}}" } }, { a: "way" }, "no way"],
  [
    {
      fail: {
        tag: "t",
        message: "m",
        on_failure: [
          {
            set: {
              field: "e",
              value:
                "{{_ingest.on_failure_processor_type}} {{_ingest.on_failure_processor_tag}} {{_ingest.on_failure_message}}",
            },
          },
        ],
      },
    },
    {},
    { e: "fail t m" },
  ],
  [
    { community_id: {} },
    { ...FLOW, network: { transport: "TCP" } },
    { network: { transport: "TCP", community_id: "1:LQU9qZlK+B5F3KDmev6m5PMibrg=" } },
  ],
  [
    { network_direction: { internal_networks: ["private", "66.35.0.0/16"] } },
    FLOW,
    { network: { direction: "inbound" } },
  ],
  [
    { fingerprint: { fields: ["user"] } },
    { user: { last_name: "Smith", first_name: "John", date_of_birth: "1980-01-15", is_active: true } },
    { fingerprint: "WbSUPW4zY1PBPehh2AA/sSxiRjw=" },
  ],
];

/** A grok pattern, a line, and some of its captures by their legacy and their ECS names. */
export const GROK_SAMPLES: readonly (readonly [pattern: string, line: string, legacy: object, ecs: object])[] = [
  [
    "%{COMBINEDAPACHELOG}",
    '2001:db8::7 - ann [17/May/2015:10:05:03 +0000] "GET /a?b HTTP/1.1" 200 2326 "-" "curl/8"',
    {
      clientip: "2001:db8::7",
      ident: "-",
      auth: "ann",
      verb: "GET",
      request: "/a?b",
      response: "200",
      referrer: '"-"',
      agent: '"curl/8"',
    },
    {
      "source.address": "2001:db8::7",
      "user.name": "ann",
      "http.response.status_code": 200,
      "http.response.body.bytes": 2326n,
      "user_agent.original": "curl/8",
    },
  ],
  [
    "%{SYSLOGLINE}",
    "Mar  7 04:02:16 web-1.example.com sshd[4242]: Accepted key",
    {
      timestamp: "Mar  7 04:02:16",
      logsource: "web-1.example.com",
      program: "sshd",
      pid: "4242",
      message: "Accepted key",
    },
    { "host.hostname": "web-1.example.com", "process.name": "sshd", "process.pid": 4242 },
  ],
  [
    "%{SYSLOG5424LINE}",
    '<165>1 2003-10-11T22:14:15.003Z host app - ID47 [a@1 b="c"] Started',
    {
      syslog5424_pri: "165",
      syslog5424_ts: "2003-10-11T22:14:15.003Z",
      syslog5424_sd: '[a@1 b="c"]',
      syslog5424_msg: "Started",
    },
    { "log.syslog.priority": 165, "event.code": "ID47", message: "Started" },
  ],
  [
    "%{HTTPD_ERRORLOG}",
    "[Fri Sep 09 10:42:29.902022 2011] [core:error] [pid 35708:tid 4328] [client 10.1.2.3:5000] AH00128: File does not exist",
    { module: "core", loglevel: "error", clientip: "10.1.2.3", errorcode: "AH00128", message: "File does not exist" },
    { "log.level": "error", "source.port": 5000 },
  ],
  [
    "%{JAVASTACKTRACEPART}",
    "\tat com.example.Shop$Cart.<init>(Shop.java:42)",
    { class: "com.example.Shop$Cart", method: "<init>", line: "42" },
    { "log.origin.file.line": 42 },
  ],
  [
    "%{TIMESTAMP_ISO8601:t} %{LOGLEVEL:l} %{URI:u} %{NUMBER:n} %{QS:q} %{MAC:m} %{PATH:p} %{EMAILADDRESS:e}",
    '2020-01-31 23:59:59,123+01:00 WARNING https://a.io:8/b?c=[1] -1.5 "x\\"y" 00:1a:2b:3c:4d:5e /var/a.log a.b@c.org',
    {
      t: "2020-01-31 23:59:59,123+01:00",
      l: "WARNING",
      u: "https://a.io:8/b?c=[1]",
      n: "-1.5",
      q: '"x\\"y"',
      p: "/var/a.log",
      e: "a.b@c.org",
    },
    { m: "00:1a:2b:3c:4d:5e" },
  ],
];
