- name: a copy keeps the old values
  variants: aliased
  inputs: {v: [4, 5, 1]}
  expect: {v: [5]}
