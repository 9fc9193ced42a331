- name: an identity may change the sign of the type
  variants: identities
  inputs: {v: [2, 0]}
  expect: {v: [2, 2]}
