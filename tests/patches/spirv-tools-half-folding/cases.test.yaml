- name: mix of constant halves
  variants: mixed
  inputs: {v: [0]}
  expect: {v: [15]}
- name: the sign moves to a constant half
  variants: negated
  inputs: {v: [6]}
  expect: {v: [6]}
