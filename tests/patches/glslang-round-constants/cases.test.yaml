- name: each step is rounded
  variants: steps
  expect: {dst: {values: 1, count: 16}}
- name: the module holds the rounded bits
  variants: written
  expect: {dst: [0x34cd, 0x8001]}
- name: only what overflows is infinite
  variants: es
  expect: {dst: [0x7f7fffff, 0x7f800000, 60000]}
- name: the small types are rounded
  variants: small
  expect: {dst: {values: 1, count: 9}}
