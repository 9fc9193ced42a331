- name: every element starts with the value
  variants: filled
  inputs: {v: [0]}
  expect: {v: [6]}
