# Written by npm run generate:api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: searchusers.trawl.dev
spec:
  group: trawl.dev
  scope: Namespaced
  names:
    kind: SearchUser
    listKind: SearchUserList
    plural: searchusers
    singular: searchuser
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
        - name: Secret
          type: string
          jsonPath: .status.secret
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
          description: A user, and a Secret with all that a client needs to log in.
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
                name:
                  description: Its name in the cluster, if not metadata.name.
                  type: string
                  maxLength: 200
                  pattern: ^[.]?[A-Za-z0-9][-A-Za-z0-9_.@+]*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot be changed
                onDrift:
                  default: Correct
                  description: What happens after a change through the API. A new spec is applied either way.
                  type: string
                  enum:
                    - Correct
                    - Report
                onDelete:
                  default: Delete
                  description: What deleting this resource does in the cluster.
                  type: string
                  enum:
                    - Retain
                    - Delete
                roles:
                  description: Roles that exist in the cluster, such as viewer.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 255
                privileges:
                  description: A role of the user's own, named user:NAME.
                  type: object
                  properties:
                    cluster:
                      description: Cluster privileges, such as monitor.
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 255
                    indices:
                      description: Each with names and privileges.
                      maxItems: 64
                      type: array
                      items:
                        type: object
                        properties:
                          names:
                            minItems: 1
                            maxItems: 256
                            type: array
                            items:
                              type: string
                              minLength: 1
                              maxLength: 255
                          privileges:
                            minItems: 1
                            maxItems: 256
                            type: array
                            items:
                              type: string
                              minLength: 1
                              maxLength: 255
                        required:
                          - names
                          - privileges
                enabled:
                  default: true
                  description: Whether the user may log in.
                  type: boolean
                secretName:
                  description: The Secret to write username, password, url and ca.crt to, if not RESOURCE-credentials.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                passwordSecret:
                  description: A Secret of yours with the key password. Without it a password is generated.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
              required:
                - cluster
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
                secret:
                  description: The Secret that has been written.
                  type: string
          x-kubernetes-validations:
            - rule: has(self.spec.name) == has(oldSelf.spec.name)
              message: spec.name cannot be added or removed
