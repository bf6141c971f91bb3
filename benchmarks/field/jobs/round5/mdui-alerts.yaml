window: Reception
steps:
  - select: Alerts
  - {type: security@example.org, into: Send alerts to}
  - {check: Departures, to: false}
  - check: Overdue badges
  - check: Weekly
  - {click: Save, expect: Settings saved}
