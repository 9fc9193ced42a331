- name: constants are folded as IEEE 754 says
  variants: corners
  expect: {dst: {values: 1, count: 13}}
