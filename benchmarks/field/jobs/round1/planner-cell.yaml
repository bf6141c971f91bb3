window: Planner
steps:
  - {click: Resources, expect: Short name}
  - {type: lin.wei@example.org, into: {row: Lin Wei, column: Email}}
  - {press: ctrl+s, expect: {file: move.planner, contains: lin.wei}}
