- name: the atomic acts on the buffer
  variants: counted
  inputs: {counts: [1, 2, 3, 4], which: 0}
  expect: {counts: [1, 2, 3, 9]}
