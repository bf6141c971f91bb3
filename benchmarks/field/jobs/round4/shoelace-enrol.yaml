window: Training portal
steps:
  - fill: {Full name: Ines O'Neill, Course: Data protection, Start date: 2027-04-06, Special needs: "Captions, please"}
  - check: Online
  - check: My manager has agreed
  - {click: Enrol, expect: You are enrolled}
