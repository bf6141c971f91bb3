window: Thonny
steps:
  - {menu: Run > Run current script, expect: {regex: '\d{4}\.\d+'}}
  - {read: {regex: '(\d{4}\.\d+)'}, as: gross}
  - {write: gross.csv, row: {gross: "{gross}"}}
  - menu: File > Save copy
  - {choose_file: ~/Scripts/march.py, expect: {file: Scripts/march.py}}
