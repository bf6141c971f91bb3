window: Reception
steps:
  - fill: {Visitor name: Omar Haddad, Company: Alder Lifts}
  - {select: Maintenance, from: Purpose}
  - check: Safety briefing given
  - {click: Check in, expect: Visitor checked in}
