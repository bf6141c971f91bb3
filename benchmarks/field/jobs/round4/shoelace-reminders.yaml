window: Training portal
steps:
  - select: Account
  - {click: Reminders, expect: Days ahead}
  - {check: By email, to: false}
  - check: By text message
  - {type: "7", into: Days ahead}
  - {select: [Expiring certificates, Room changes], from: Topics}
  - {click: Save, expect: Your changes have been saved}
