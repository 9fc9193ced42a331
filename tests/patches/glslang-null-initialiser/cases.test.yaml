- name: zero on every turn, and in a constant
  variants: zeroed
  expect: {dst: [7, 7, 4]}
