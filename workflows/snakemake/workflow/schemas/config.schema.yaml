$schema: https://json-schema.org/draft/2020-12/schema
description: The configuration of the popscape workflow
type: object
definitions:
  name:
    pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"
  paths:
    type: array
    minItems: 1
    items: { type: string }
  flags:
    description: Command-line words, one an item
    type: array
    items: { type: [string, number] }
properties:
  datasets:
    type: object
    propertyNames: { $ref: "#/definitions/name" }
    additionalProperties:
      type: object
      required: [input]
      additionalProperties: false
      properties:
        input: { $ref: "#/definitions/paths" }
        samples: { type: string }
        scatter: { type: boolean }
        regions:
          type: array
          minItems: 1
          items: { type: [string, integer] }
        filter_args: { $ref: "#/definitions/flags" }
        args: { $ref: "#/definitions/flags" }
  projections:
    type: object
    propertyNames: { $ref: "#/definitions/name" }
    additionalProperties:
      type: object
      required: [input]
      oneOf: [required: [reference], required: [model]]
      additionalProperties: false
      properties:
        input: { $ref: "#/definitions/paths" }
        reference: { type: string }
        model: { type: string }
        batches: { type: integer, minimum: 1 }
        args: { $ref: "#/definitions/flags" }
anyOf: [required: [datasets], required: [projections]]
