version: 1
x-goal: {format: 1}
jobs:
  type-ada-into-payee:
    description: 'type "Ada" into Payee'
    steps:
      - type: Ada
        into: Payee
