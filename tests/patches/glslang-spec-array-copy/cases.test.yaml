- name: every element goes in and comes back
  variants: passed
  spec: {N: 4}
  inputs: {numbers: [1, 2, 3, 4], marks: [0, 0, 0, 9]}
  expect: {numbers: [4, 3, 2, 1], dst: [1]}
- name: a size that is an expression
  variants: nested
  spec: {N: 3}
  inputs: {In: [0, 1, 2, 3, 4, 5, 6]}
  expect: {dst: [106]}
