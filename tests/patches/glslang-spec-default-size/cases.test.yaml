- name: members follow one another at the defaults
  variants: sizes
  spec: {N: 1, 1: 1}
  inputs: {In: {range: [0, 14, 1]}}
  expect: {dst: [2, 9, 12]}
- name: a derived size may grow
  variants: lenient
  spec: {N: 8}
  expect: {dst: [6]}
