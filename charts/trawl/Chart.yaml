apiVersion: v2
name: trawl
description: The operator of Trawl, a search cluster that speaks the Elasticsearch REST API
type: application
version: 0.1.0
appVersion: "0.1.0"
# The CRD's rules compare quantities.
kubeVersion: ">=1.30.0-0"
