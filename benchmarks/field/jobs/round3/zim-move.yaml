window: Office
steps:
  - {click: Meetings, expect: Eva Novak takes the minutes}
  - {menu: File > Rename or Move Page, expect: {window: Rename or Move Page}}
  - fill: {Name: Visits, Location: Clients}
  - {click: OK, expect: {file: Office/Clients/Visits.txt}}
