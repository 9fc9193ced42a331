- name: the code outlives its description
  variants: [source, built_in, newer]
  inputs: {v: [4, -1]}
  expect: {v: [8, 0]}
