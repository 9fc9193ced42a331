- name: the length is signed
  variants: signed
  spec: {COUNT: 5, 1: 1}
  expect: {dst: [5, -2, 1, 4]}
