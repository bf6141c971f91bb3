window: Sylpheed
steps:
  - {click: Inbox, expect: Lunch on Friday}
  - right_click: Invoice 4471
  - {menu: Move, expect: {window: Select folder}}
  - select: Bills
  - {click: OK, expect: {command: [grep, -rq, Invoice 4471, "{home}/Mail/Bills"]}}
