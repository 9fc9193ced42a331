- name: a pointer into a copy is made before the copy
  variants: early
  inputs: {src: [7, 9], dst: [1, 0]}
  expect: {dst: [9, 0]}
