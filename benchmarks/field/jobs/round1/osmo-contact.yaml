window: Osmo
steps:
  - select: Contacts
  - {click: {image: osmo-new-contact.png}, expect: {window: Add contact}}
  - fill: {First name: Eva, Last name: Novak, Organization: Northwind}
  - {click: OK, expect: {gone: {window: Add contact}}}
  - close: Osmo
