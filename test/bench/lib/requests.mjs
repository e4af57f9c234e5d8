// The ways a drawn body is sent. Each resolves to { ms, pages }: the time spent waiting for the
// server, and the raw responses.

const searchPath = (index) => `/${index}/_search?request_cache=false`;

/** Follows up with next(response) until that returns nothing or `limit` pages have come. */
async function paged(connection, path, body, limit, next) {
  const result = { ms: 0, pages: [] };
  for (let request = [path, body]; request;) {
    const reply = await connection.send("POST", ...request);
    result.ms += reply.ms;
    result.pages.push(reply.body);
    request = result.pages.length < limit && next(JSON.parse(reply.body));
  }
  return result;
}

export const send = {
  search: (connection, index, body) => paged(connection, searchPath(index), body, 1),

  after: (connection, index, body) =>
    paged(
      connection,
      searchPath(index),
      body,
      5,
      ({ hits: { hits } }) => hits.length && [searchPath(index), { ...body, search_after: hits.at(-1).sort }],
    ),

  composite(connection, index, body) {
    const [[name, { composite }]] = Object.entries(body.aggs);
    return paged(
      connection,
      searchPath(index),
      body,
      3,
      ({
        aggregations: {
          [name]: { after_key: after },
        },
      }) => after && [searchPath(index), { ...body, aggs: { [name]: { composite: { ...composite, after } } } }],
    );
  },

  async scroll(connection, index, body) {
    let id;
    const result = await paged(connection, `/${index}/_search?scroll=1m`, body, 100, (response) => {
      id = response._scroll_id;
      return response.hits.hits.length && ["/_search/scroll", { scroll: "1m", scroll_id: id }];
    });
    await connection.send("DELETE", "/_search/scroll", { scroll_id: [id] });
    return result;
  },
};
