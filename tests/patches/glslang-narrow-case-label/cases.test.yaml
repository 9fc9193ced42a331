- name: a label keeps its sign
  variants: labels
  inputs: {dst: [-2, -3, 254, 65533]}
  expect: {dst: [1, 2, 0, 0]}
