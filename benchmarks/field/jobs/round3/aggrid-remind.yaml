window: Receivables
steps:
  - check: {role: checkbox, row: INV-2043}
  - {scroll: down, over: INV-2045, until: INV-2065}
  - check: {role: checkbox, row: INV-2064}
  - {click: Send reminders, expect: 2 reminders sent}
