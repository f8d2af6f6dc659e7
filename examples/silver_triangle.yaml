# A flat silver triangle with rounded edges. Lengths are in um.
version: 1
bodies:
  - prism: {sides: 3, edge: 0.078, length: 0.01}
    round: 0.004
    at: [0.00925833, 0, 0]  # which centres its box
    material: Ag
