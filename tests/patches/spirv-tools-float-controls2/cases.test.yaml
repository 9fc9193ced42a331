- name: a strict sum is not reordered
  variants: rounded
  inputs: {v: [17]}
  expect: {v: [16]}
