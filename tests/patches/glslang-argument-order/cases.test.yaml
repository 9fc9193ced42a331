- name: an argument is read before the next one runs
  variants: order
  inputs: {dst: [3, 0, 0, 0, 5, 0, 0]}
  expect: {dst: [33, 47, 77, 23, 55, 58, 7]}
