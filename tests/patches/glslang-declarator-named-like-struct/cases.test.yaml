- name: a later declarator hides the struct
  variants: hidden
  expect: {dst: [3, 9, 13, 8, 2, 9]}
