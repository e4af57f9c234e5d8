import type { Options, Processor, Surroundings } from "./options.js";
import { append } from "./processors/append.js";
import { bytes } from "./processors/bytes.js";
import { communityId } from "./processors/community-id.js";
import { drop, fail, pipeline, terminate } from "./processors/control.js";
import { convert } from "./processors/convert.js";
import { csv } from "./processors/csv.js";
import { dateIndexName } from "./processors/date-index-name.js";
import { date } from "./processors/date.js";
import { dissect } from "./processors/dissect.js";
import { dotExpander } from "./processors/dot-expander.js";
import { fingerprint } from "./processors/fingerprint.js";
import { foreach } from "./processors/foreach.js";
import { grok } from "./processors/grok.js";
import { gsub } from "./processors/gsub.js";
import { htmlStrip } from "./processors/html-strip.js";
import { join } from "./processors/join.js";
import { json } from "./processors/json.js";
import { kv } from "./processors/kv.js";
import { networkDirection } from "./processors/network-direction.js";
import { lowercase, trim, uppercase } from "./processors/plain-text.js";
import { remove } from "./processors/remove.js";
import { rename } from "./processors/rename.js";
import { reroute } from "./processors/reroute.js";
import { script } from "./processors/script.js";
import { set } from "./processors/set.js";
import { sort } from "./processors/sort.js";
import { split } from "./processors/split.js";
import { uriPartsProcessor } from "./processors/uri-parts.js";
import { urldecode } from "./processors/urldecode.js";
import { userAgent } from "./processors/user-agent.js";

export const PROCESSORS: Readonly<Record<string, (options: Options, surroundings: Surroundings) => Processor>> = {
  append,
  bytes,
  community_id: communityId,
  convert,
  csv,
  date,
  date_index_name: dateIndexName,
  dissect,
  dot_expander: dotExpander,
  drop,
  fail,
  fingerprint,
  foreach,
  grok,
  gsub,
  html_strip: htmlStrip,
  join,
  json,
  kv,
  lowercase,
  network_direction: networkDirection,
  pipeline,
  remove,
  rename,
  reroute,
  script,
  set,
  sort,
  split,
  terminate,
  trim,
  uppercase,
  uri_parts: uriPartsProcessor,
  urldecode,
  user_agent: userAgent,
};
