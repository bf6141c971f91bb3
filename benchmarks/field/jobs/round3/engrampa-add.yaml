window: tender.zip
steps:
  - select: draft.txt
  - {menu: Edit > Delete, approved: true, expect: {window: Delete}}
  - check: Selected files
  - {click: {text: Delete, right_of: Cancel}, approved: true, expect: {contains: 4 objects}}
  - menu: Edit > Add Files
  - {choose_file: "{home}/Inbox/appendix.txt", mode: open, expect: {contains: 5 objects}}
