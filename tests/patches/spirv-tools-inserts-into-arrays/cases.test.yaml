- name: an insert is live through an array
  variants: branched
  inputs: {v: [3, 4, 1]}
  expect: {v: [4]}
- name: an insert is live through a relaxed array
  variants: straight
  inputs: {v: [3, 4, 1]}
  expect: {v: [4]}
