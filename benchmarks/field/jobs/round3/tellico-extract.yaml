window: Office library
steps:
  - {extract: Purchase Price, as: books}
  - checkpoint: {test: "count(books) == 4"}
  - {write: books.csv, rows: books}
