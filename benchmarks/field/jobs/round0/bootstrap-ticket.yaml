window: Help desk
steps:
  - {read: Ticket, as: ticket}
  - fill: {Subject: "Re {ticket}", Team: Network}
  - check: No
  - check: Send me a copy
  - {click: Send, expect: Reply sent}
