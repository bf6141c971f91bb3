window: Back office
steps:
  - fill:
      Employee: Zoë Müller
      Category: Travel
      Amount: "184.20"
      Date: 2027-03-04
      Purpose: Trade fair in Lyon
  - check: Company card
  - check: I have kept the receipt
  - {click: Submit, expect: Claim submitted}
