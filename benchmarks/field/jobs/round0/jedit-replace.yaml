window: jEdit
steps:
  - {menu: File > Open, expect: {window: File Browser}}
  - {type: "{home}/letter.txt", into: File name}
  - {click: Open, expect: {window: letter.txt}}
  - {press: ctrl+f, expect: {window: Search And Replace}}
  - fill: {Search for: Acme Corp, Replace with: Globex Ltd}
  - click: Replace All
  - {click: Close, expect: {gone: {window: Search And Replace}}}
  - {press: ctrl+s, expect: {file: letter.txt, contains: Globex Ltd}}
