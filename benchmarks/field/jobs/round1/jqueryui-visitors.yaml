window: Front desk
steps:
  - select: Visitors
  - for_each: {table: visitors.csv}
    steps:
      - {click: Add visitor, expect: New visitor}
      - fill: {Full name: "{row.name}", Company: "{row.company}", Badge: "{row.badge}"}
      - {click: Register, expect: {gone: New visitor}}
