window: KeePassXC
steps:
  - {menu: Tools > Settings, expect: Application Settings}
  - check: Minimize window after unlocking database
  - {select: Text beside icon, from: Toolbar button style}
  - check: Use monospaced font for notes
  - {click: OK, expect: {file: .config/keepassxc/keepassxc.ini, contains: MonospaceNotes=true}}
