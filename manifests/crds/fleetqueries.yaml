apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fleetqueries.berth.sh
  labels: {app.kubernetes.io/managed-by: berth}
spec:
  group: berth.sh
  scope: Namespaced
  names:
    kind: FleetQuery
    plural: fleetqueries
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Question, type: string, jsonPath: .spec.question}
        - {name: Answered, type: boolean, jsonPath: .status.answered}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          title: berth
          description: A question to the hub, which answers once and deletes it after two minutes.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [question]
              properties:
                question: {type: string, enum: [rank, explain, clusters, nodes]}
                request: {type: object, default: {}, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              properties:
                answered: {type: boolean}
                answer: {type: object, x-kubernetes-preserve-unknown-fields: true}
                error: {type: string}
