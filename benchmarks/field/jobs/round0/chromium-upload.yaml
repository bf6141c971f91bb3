window: Receipts
steps:
  - {choose_file: ~/receipt.txt, from: Receipt}
  - {click: Upload, expect: Thank you}
