window: office.sh3d
steps:
  - {check: {row: Safe, column: Visible}, to: false}
  - {menu: Furniture > Export to CSV format, expect: {window: Export to CSV}}
  - {choose_file: "{home}/inventory.csv", expect: {file: inventory.csv, contains: Printer}}
