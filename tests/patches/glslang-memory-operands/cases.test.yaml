- name: the values are stored
  variants: coherent
  inputs: {count: 1}
  expect: {count: 2, carry: 1, wide: [4, 2], whole: 5, range: [7, 8]}
- name: the flag is raised
  variants: scoped
  inputs: {flag: [1]}
  expect: {flag: [2]}
- name: the values are stored behind references
  variants: aligned
  inputs: {counter: [0, 0, 0, 0, 1]}
  expect: {cell: [4, 1, 2, 3, 4, 5], counter: [0, 0, 0, 0, 2]}
