- id: acceptance-lint
  name: acceptance lint
  description: Check requirement files without their data.
  entry: acceptance lint
  language: python
  files: (^|/)(release|example|requirements(/[^/]+)?)\.ya?ml$
  exclude: ^\.github/  # where release.yaml is a workflow
