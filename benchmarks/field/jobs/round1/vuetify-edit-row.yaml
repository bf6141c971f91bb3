window: Back office
steps:
  - {click: Staff, expect: Directory}
  - {click: {text: Edit, row: Finn Berg}, expect: Edit employee}
  - fill: {Office: Lyon, Extension: "4520"}
  - {click: Save, expect: Employee updated}
