- name: the high word chooses the case
  variants: wide
  inputs: {v: [9]}
  expect: {v: [2]}
