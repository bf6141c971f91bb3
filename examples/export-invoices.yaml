# Saves the whole table of open invoices to a new workbook each night, through its scrolling and its pages.
#   truehand run export-invoices --config examples/export-invoices.yaml
# `truehand daemon` keeps the schedule. If a row cannot be read with certainty, no file is written.
version: 1

jobs:
  export-invoices:
    schedule: "0 2 * * *"
    window: Invoices
    timeout: 30s
    steps:
      - click: First page
        skip_if: {contains: Page 1 of}   # `extract` begins at the page that shows
        expect: {contains: Page 1 of}
      - extract: Amount                  # any one of the table's headers
        next: Next page
        to: ~/Exports/invoices-{today}.xlsx
