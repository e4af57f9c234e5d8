# An index, the template that it takes its analyzer from, and a user who may search it. They go with laptop.yaml, and
# may be applied before it, after it or with it.
apiVersion: trawl.dev/v1alpha1
kind: SearchIndex
metadata:
  name: products-v1
spec:
  cluster: laptop
  settings: { number_of_shards: 2 }
  mappings:
    properties:
      title: { type: text, analyzer: folded }
      price: { type: double }
  aliases:
    products: {}
---
apiVersion: trawl.dev/v1alpha1
kind: IndexTemplate
metadata:
  name: products
spec:
  cluster: laptop
  indexPatterns: [products-*]
  composedOf: [folding]
  mappings: { dynamic: strict }
---
apiVersion: trawl.dev/v1alpha1
kind: ComponentTemplate
metadata:
  name: folding
spec:
  cluster: laptop
  settings:
    analysis:
      analyzer:
        folded: { tokenizer: standard, filter: [lowercase, asciifolding] }
---
apiVersion: trawl.dev/v1alpha1
kind: SearchUser
metadata:
  name: storefront # its login is in the Secret storefront-credentials
spec:
  cluster: laptop
  privileges:
    indices:
      - { names: [products], privileges: [read] }
