- name: the constant goes by its own name
  variants: alias
  spec: {WIDTH: 6}
  expect: {dst: [6]}
