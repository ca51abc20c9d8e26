package: client
generate:
  models: true
  client: true
compatibility:
  # Otherwise a new enum could rename the constants of an old one.
  always-prefix-enum-values: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  # The types of streamed events are named by no JSON response.
  skip-prune: true
