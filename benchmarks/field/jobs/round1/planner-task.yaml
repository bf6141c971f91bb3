window: Planner
steps:
  - select: Book van
  - {menu: Actions > Edit Task Properties, expect: {window: Edit task properties}}
  - fill: {Complete: "60", Priority: "3"}
  - check: Fixed duration
  - {click: Close, expect: {gone: {window: Edit task properties}}}
  - {press: ctrl+s, expect: {file: move.planner}}
