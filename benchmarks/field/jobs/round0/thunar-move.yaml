window: Thunar
steps:
  - click: invoice-jan.txt
  - {click: invoice-feb.txt, modifiers: ctrl}
  - {click: invoice-mar.txt, modifiers: ctrl, expect: {contains: 3 files}}
  - {drag: invoice-jan.txt, to: Done, expect: {file: Inbox/Done/invoice-mar.txt}}
