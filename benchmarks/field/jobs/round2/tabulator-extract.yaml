window: Stock list
steps:
  - {extract: Article, to: stock.csv}
