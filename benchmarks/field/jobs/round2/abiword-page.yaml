window: letter.abw
steps:
  - {menu: File > Page Setup, expect: {window: Page Setup}}
  - {select: Legal, from: Paper Size}
  - check: Landscape
  - select: Margin
  - {type: "1.50", into: Left}
  - {click: OK, expect: {gone: {window: Page Setup}}}
  - {menu: File > Save, expect: {file: letter.abw, contains: landscape}}
