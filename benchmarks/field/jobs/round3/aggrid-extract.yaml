window: Receivables
steps:
  - {extract: Invoice, as: invoices, to: invoices.csv}
  - {read: Outstanding, as: total}
  - checkpoint: {test: "sum(invoices, 'Amount') == number(total)"}
