- name: the last store of a trip reaches the next trip
  variants: overwritten
  inputs: {v: [2, 1]}
  expect: {v: [11]}
