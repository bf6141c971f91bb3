window: Shared
steps:
  - right_click: rota.txt
  - menu: Rename
  # Caja selects the name without its extension.
  - type: rota-march
  - {press: enter, expect: {command: [test, -f, "{home}/Shared/rota-march.txt"]}}
  - right_click: agenda.txt
  - {menu: Move to Trash, expect: {command: [test, "!", -e, "{home}/Shared/agenda.txt"]}}
