- name: a null component is an operand
  variants: component
  inputs: {v: [5, 0]}
  expect: {v: [6, 2]}
- name: an insert into a null array
  variants: array
  inputs: {v: [1, 1]}
  expect: {v: [7, 0]}
