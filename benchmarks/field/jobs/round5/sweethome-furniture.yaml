window: office.sh3d
steps:
  - select: Desk
  - {menu: Furniture > Modify, expect: {window: Modify furniture}}
  # The field's frame is also called Name.
  - {type: Corner desk, into: {text: Name, left_of: Display name in plan}}
  - fill: {Width (cm): "185", Height (cm): "76"}
  - check: Display name in plan
  - {click: OK, expect: {gone: {window: Modify furniture}}}
  - {menu: File > Save, expect: {file: office.sh3d}}
