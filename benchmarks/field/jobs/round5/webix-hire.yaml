window: Personnel
steps:
  - fill: {Full name: Nora Field, Manager: Kim Sato, Team: Support, Days of leave: "26"}
  - check: Fixed term
  - check: Needs a laptop
  - {click: Register, expect: Employee registered}
