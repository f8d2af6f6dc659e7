# Two gold triangles with rounded corners, tip to tip. Lengths are in um.
version: 1
parameters: {offset: 0.0512}  # from the middle of the gap to a triangle's centre
bodies:
  - prism: {sides: 3, edge: 0.08, length: 0.02}
    round: 0.004
    at: [$offset, 0, 0]
    material: Au
  - prism: {sides: 3, edge: 0.08, length: 0.02}
    round: 0.004
    rotate: [180, 0, 0]
    at: [-$offset, 0, 0]
    material: Au
