# Written by npm run generate:api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: snapshotrestores.trawl.dev
spec:
  group: trawl.dev
  scope: Namespaced
  names:
    kind: SnapshotRestore
    listKind: SnapshotRestoreList
    plural: snapshotrestores
    singular: snapshotrestore
    categories:
      - trawl-all
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .spec.cluster
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Snapshot
          type: string
          jsonPath: .status.snapshot
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: A restore, which is carried out once. Deleting it leaves the restored indices.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                cluster:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot be changed
                  description: The SearchCluster, in this resource's namespace.
                repository:
                  type: string
                  maxLength: 200
                  pattern: ^[.]?[A-Za-z0-9][-A-Za-z0-9_.@+]*$
                  description: The repository's name in the cluster.
                snapshot:
                  description: A name, or a pattern with * for the newest match. Without it, the newest that has the global state.
                  type: string
                  maxLength: 255
                  pattern: ^[^-_,\s][^,\s]*$
                indices:
                  description: The indices and data streams, if not all.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 255
                indexSettings:
                  description: Settings to change in each index.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                ignoreIndexSettings:
                  description: Settings to reset, such as index.lifecycle.name.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 255
                renamePattern:
                  description: A regular expression on the names.
                  type: string
                  maxLength: 255
                renameReplacement:
                  description: What takes its place, with $1.
                  type: string
                  maxLength: 255
                includeAliases:
                  default: true
                  description: Whether the indices get their aliases.
                  type: boolean
                includeGlobalState:
                  default: false
                  description: Replaces the cluster's persistent settings, templates and policies.
                  type: boolean
                replaceClosedIndices:
                  default: false
                  description: Replaces closed indices that have the same names. An open one is never replaced.
                  type: boolean
              required:
                - cluster
                - repository
              x-kubernetes-validations:
                - rule: has(self.renamePattern) == has(self.renameReplacement)
                  message: renamePattern and renameReplacement go together
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status is about.
                phase:
                  type: string
                  description: Ready, or in one word why not.
                appliedGeneration:
                  type: integer
                  description: The last generation that the cluster was found to match.
                clusterId:
                  type: string
                  description: The UUID of the cluster in which this resource holds its name.
                lastDrift:
                  type: object
                  properties:
                    time:
                      type: string
                      format: date-time
                    message:
                      type: string
                  required:
                    - time
                    - message
                  description: When a change through the API was last corrected, and what differed.
                rewritten:
                  type: string
                  description: A digest of what the cluster stores in other words than the spec's.
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  description: Ready, and Drifted.
                snapshot:
                  description: The snapshot, once its restore has begun.
                  type: string
                indexCount:
                  description: How many indices it has made.
                  type: integer
                isFinished:
                  description: Nothing more will be done, whatever becomes of spec or cluster.
                  type: boolean
