- name: each component lands in its place
  variants: rotated
  expect: {dst: [2, 3, 1]}
