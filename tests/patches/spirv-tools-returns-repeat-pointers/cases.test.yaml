- name: a call that gives an address runs once
  variants: address
  inputs: {v: [4, 0]}
  expect: {v: [5, 4]}
