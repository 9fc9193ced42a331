- name: the strides are 2, 3 and 3
  variants: step
  inputs: {v: [8, 0]}
  expect: {v: [5, 7]}
