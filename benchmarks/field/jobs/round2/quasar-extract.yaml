window: Purchasing
steps:
  - {click: Suppliers, expect: Approved suppliers}
  - {extract: Company, next: {image: quasar-next.png}, to: suppliers.csv}
