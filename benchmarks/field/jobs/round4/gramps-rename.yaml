window: Parish
steps:
  - {double_click: "Falk, Edith", expect: Preferred Name}
  - {type: Edie, into: Nick}
  - {type: Falk-Holm, into: {role: textbox, left_of: Origin}}
  - {click: OK, expect: {all: [{gone: Preferred Name}, "Falk-Holm, Edith"]}}
