- name: any reference can be stepped
  variants: stepped
  inputs: {cells: [10, 20, 30, 40]}
  expect: {dst: [40, 20, 21, 60]}
- name: three rows of two floats
  variants: rows
  expect: {dst: [24]}
