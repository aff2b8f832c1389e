$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's settings. config/README.md explains them.
type: object
additionalProperties: false
properties:
  results: {type: string, minLength: 1}
  device: {enum: [cpu, cuda, null]}
  mirror: {type: [string, "null"]}
  demo: {type: boolean}
  snapshot: {type: [boolean, string]}
  datasets: {$ref: "#/$defs/selection"}
  backbones: {$ref: "#/$defs/selection"}
  methods: {$ref: "#/$defs/selection"}
  sources:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: [string, object]
      additionalProperties: false
      properties:
        path: {type: string}
        edges: {type: string}
        labels: {type: string}
        label_column: {type: string}
        smiles_column: {type: string}
        id_column: {type: string}
        split_column: {type: string}
        scaffold_split: {type: boolean}
        group_duplicates: {type: [boolean, "null"]}
        min_class_size: {$ref: "#/$defs/count"}
  own_backbones: {$ref: "#/$defs/classes"}
  own_methods: {$ref: "#/$defs/classes"}
  split_files: {$ref: "#/$defs/paths"}
  folds: {type: integer, minimum: 3}
  split_seed: {type: integer, minimum: 0}
  seeds: {type: [integer, "null"], minimum: 1}
  training: {$ref: "#/$defs/schedule"}
  teacher:
    type: object
    additionalProperties: false
    properties:
      rate: {$ref: "#/$defs/positive"}
      tau: {$ref: "#/$defs/positive"}
  grids:
    type: object
    additionalProperties: {type: array, minItems: 1, uniqueItems: true, items: {type: number}}
    properties:
      lambda: {$ref: "#/$defs/grid_from_zero"}
      wl-oa: {type: array, minItems: 1, uniqueItems: true, items: {type: integer, minimum: 0}}
    patternProperties:
      "^(rate|alpha|m-mixup|g-mixup|joaov2|ad-gcl|autogcl|gfkd|dfad-gnn)$": {$ref: "#/$defs/grid"}
      "^(dropedge|kd|igsd)$":
        allOf: [{$ref: "#/$defs/grid_from_zero"}, {items: {exclusiveMaximum: 1}}]
  architecture: {$ref: "#/$defs/architectures"}
  architecture_by_dataset:
    type: object
    additionalProperties: {$ref: "#/$defs/architectures"}
  experiments:
    type: object
    additionalProperties: false
    properties:
      table1: {$ref: "#/$defs/table"}
      table2: {$ref: "#/$defs/table"}
      variants: {$ref: "#/$defs/experiment"}
      head_to_head: {$ref: "#/$defs/experiment"}
      roc: {$ref: "#/$defs/experiment"}
      alignment: {$ref: "#/$defs/experiment"}
      tsne: {$ref: "#/$defs/experiment"}
      attention: {$ref: "#/$defs/experiment"}
      mtrl_tsne: {$ref: "#/$defs/experiment"}
      curves: {$ref: "#/$defs/experiment"}
      errica: {$ref: "#/$defs/experiment"}
      audit: {$ref: "#/$defs/experiment"}
      sensitivity:
        type: object
        additionalProperties: false
        properties:
          datasets: {$ref: "#/$defs/names"}
          backbones: {$ref: "#/$defs/names"}
          lambdas: {$ref: "#/$defs/grid_from_zero"}
          taus: {$ref: "#/$defs/grid"}
      mtrl:
        type: object
        additionalProperties: false
        properties:
          datasets: {$ref: "#/$defs/names"}
          backbones: {$ref: "#/$defs/names"}
          alphas: {$ref: "#/$defs/grid"}
          rate: {$ref: "#/$defs/positive"}
          training: {$ref: "#/$defs/schedule"}
          shuffled_control: {type: boolean}

$defs:
  name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
  names: {type: array, uniqueItems: true, items: {$ref: "#/$defs/name"}}
  selection:
    type: [array, "null"]
    minItems: 1
    uniqueItems: true
    items: {$ref: "#/$defs/name"}
  paths:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {type: string}
  classes:
    type: object
    propertyNames: {pattern: "^[a-z0-9][a-z0-9_-]*$"}
    additionalProperties: {type: string, pattern: "^.+:.+$"}
  table:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/names"}
      backbones: {$ref: "#/$defs/names"}
      methods: {$ref: "#/$defs/names"}
  count: {type: integer, minimum: 1}
  optional_count: {type: [integer, "null"], minimum: 1}
  positive: {type: number, exclusiveMinimum: 0}
  share: {type: number, exclusiveMinimum: 0, maximum: 1}
  grid: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/positive"}}
  grid_from_zero: {type: array, minItems: 1, uniqueItems: true, items: {type: number, minimum: 0}}
  schedule:
    type: object
    additionalProperties: false
    properties:
      epochs: {$ref: "#/$defs/count"}
      batch_size: {$ref: "#/$defs/count"}
      weight_decay: {type: number, minimum: 0}
      patience: {$ref: "#/$defs/optional_count"}
      steps_per_epoch: {$ref: "#/$defs/optional_count"}
      halve_rate_every: {$ref: "#/$defs/optional_count"}
  experiment:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/names"}
      backbones: {$ref: "#/$defs/names"}
  architectures:
    type: object
    additionalProperties:
      type: object
      properties:
        width: {type: integer, minimum: 2}
        layers: {$ref: "#/$defs/count"}
        heads: {$ref: "#/$defs/count"}
        dropout: {type: number, minimum: 0, exclusiveMaximum: 1}
        quantile: {$ref: "#/$defs/share"}
        ratio: {$ref: "#/$defs/share"}
