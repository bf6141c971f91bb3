window: Mousepad
steps:
  - type: Call Zoë at 10:30
  - menu: File > Save As
  - choose_file: ~/note.txt
