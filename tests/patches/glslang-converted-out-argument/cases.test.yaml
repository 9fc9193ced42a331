- name: the place is chosen before the call
  variants: place
  inputs: {dst: [0, 0, 0, 0], first: [0], second: [0]}
  expect: {dst: [4, 9, 1, 9], first: [9], second: [0]}
