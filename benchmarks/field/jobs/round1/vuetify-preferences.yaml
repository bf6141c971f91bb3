window: Back office
steps:
  - {click: Preferences, expect: Display name}
  - {type: Ada Byron, into: Display name}
  - select: Notifications
  - {check: Email me about approvals, to: false}
  - check: Weekly summary
  - {select: Friday, from: Summary day}
  - {click: Save changes, expect: Preferences saved}
