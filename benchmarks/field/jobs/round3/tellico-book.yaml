window: Office library
steps:
  - {menu: Collection > Add Entry > New Entry, expect: {window: Edit Entry}}
  - fill: {Title: Tax Tables, Author: Ada Berg, Binding: Paperback, Purchase Price: "32.80"}
  - select: Publishing
  - fill: {Publisher: Harbour Press, Pages: "412"}
  - {click: Save Entry, expect: "Total entries: 5"}
  - {click: Close, expect: {gone: {window: Edit Entry}}}
  - {menu: File > Save, expect: {file: library.tc}}
