window: FeatherPad
steps:
  - menu: 文件 > 另存为
  - choose_file: ~/纪要.txt
