window: Front desk
steps:
  - fill: {Organiser: Lin Wei, Date: 03/09/2027, Room: Studio 2, Seats: "12"}
  - check: Coffee
  - {click: Book room, expect: Room booked}
