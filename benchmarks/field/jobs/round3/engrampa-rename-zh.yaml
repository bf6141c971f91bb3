window: tender.zip
steps:
  - right_click: draft.txt
  - {menu: 重命名, expect: {window: 重命名}}
  - {type: final.txt, into: 新文件名}
  - {click: {text: 重命名, right_of: 取消}, expect: {all: [{file: tender.zip}, {gone: {window: 重命名}}, final.txt]}}
