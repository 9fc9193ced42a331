- name: a call that is not folded is not ignored
  variants: narrow
  inputs: {v: [1, 0]}
  expect: {v: [3, 5]}
