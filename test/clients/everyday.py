"""An everyday job for the Python client. It prints what it found."""
import json
import sys

from elasticsearch import Elasticsearch, NotFoundError, helpers

client = Elasticsearch(sys.argv[1])
index = "python"
assert client.ping()
client.indices.create(index=index, settings={"number_of_shards": 2})
client.index(index=index, doc_type="fish", id="a/b", body={"fish": "ling"})
client.update(index=index, id="a/b", doc={"fish": "łosoś"})
updated = client.get(index=index, id="a/b")["_source"]
client.delete(index=index, id="a/b")
try:
    client.get(index=index, id="a/b")
    sys.exit("the deleted document was found")
except NotFoundError:
    pass

catch = ({"_index": index, "_id": n, "n": n, "fish": "herring" if n % 5 else "cod"} for n in range(250))
written, _ = helpers.bulk(client, catch, chunk_size=100, refresh=True)
found = client.search(index=index, query={"match": {"fish": "cod"}}, aggs={"last": {"max": {"field": "n"}}})
helpers.reindex(client, index, "python-copy", chunk_size=60, bulk_kwargs={"refresh": True})
copied = sorted(hit["_source"]["n"] for hit in helpers.scan(client, index="python-copy", size=60))
cod, last = found["hits"]["total"]["value"], found["aggregations"]["last"]["value"]
print(json.dumps({"updated": updated, "written": written, "cod": cod, "last": last, "copied": copied}))
