window: qpdfview
steps:
  - menu: File > Save copy
  - choose_file: ~/Filed/contract.pdf
