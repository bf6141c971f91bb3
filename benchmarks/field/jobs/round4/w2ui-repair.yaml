window: Fleet desk
steps:
  - {click: Book a repair, expect: Repair order}
  - fill: {Vehicle: VAN-214, Garage: Quay Autos, Drop-off date: 3/22/2027, Estimate: "340.50", Fault: Side door sticks}
  - check: Courtesy van needed
  - {click: Save, expect: The repair was booked}
