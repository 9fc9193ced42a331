- name: a private variable outlives the call
  variants: doubling
  inputs: {v: [0]}
  expect: {v: [12]}
