- name: logic and comparisons
  variants: logic
  spec: {0: 2, 1: true}
  expect: {dst: {values: 1, count: 5}}
- name: a specialised index
  variants: indexed
  spec: {0: 2}
  expect: {dst: {values: 1, count: 5}}
- name: a choice of composites
  variants: selected
  spec: {1: true}
  expect: {dst: {values: 1, count: 2}}
- name: unsigned widths
  variants: widths
  spec: {2: 0xfffffffe}
  expect: {dst: {values: 1, count: 5}}
- name: a vector's component
  variants: component
  spec: {0: 1}
  expect: {dst: [1]}
