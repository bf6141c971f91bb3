window: Parish
steps:
  - {menu: Add > Person, expect: Preferred Name}
  - fill: {Title: Dr, Given: Ingrid}
  - {type: Lund, into: {role: textbox, left_of: Origin}}
  - {select: female, from: Gender}
  - {click: OK, expect: I0000}
