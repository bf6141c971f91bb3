window: letter.abw
steps:
  - press: [ctrl+end, enter]
  - type: Kind regards, Ada Byron
  - menu: File > Save As
  - {choose_file: ~/Outbox/novak.abw, expect: {file: Outbox/novak.abw, contains: Ada Byron}}
