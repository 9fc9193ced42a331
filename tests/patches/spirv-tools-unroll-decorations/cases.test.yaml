- name: a precise sum keeps its small terms
  variants: compensated
  inputs: {v: [16777216, 1, 1, 1, 1]}
  expect: {v: [16777220]}
  tolerance: {abs: 0}
- name: a precise sum rounds in every trip
  variants: rounded
  inputs: {v: [1.25, 2.75, 4.25]}
  expect: {v: [1, 3, 4]}
