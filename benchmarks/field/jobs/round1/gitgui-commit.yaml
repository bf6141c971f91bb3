window: Git Gui
steps:
  - {menu: Branch > Create, expect: Create New Branch}
  - {type: spring, into: Name}
  - {click: Create, expect: {file: handbook/.git/HEAD, contains: spring}}
  - click: Stage Changed
  - {type: Raise the leave to 28 days, into: Commit Message}
  - {click: {text: Commit, below: Sign Off}, expect: {contains: Created commit}}
