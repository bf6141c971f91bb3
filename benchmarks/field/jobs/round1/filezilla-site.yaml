window: FileZilla
steps:
  - {menu: File > Site Manager, expect: {window: Site Manager}}
  - click: New site
  - type: "Payroll\n"
  - fill:
      Host: payroll.invalid
      Port: "2222"
      Logon Type: Ask for password
      User: ada
      Comments: Monthly upload
  - {click: OK, expect: {file: .config/filezilla/sitemanager.xml, contains: Payroll}}
