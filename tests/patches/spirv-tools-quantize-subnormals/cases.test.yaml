- name: only a normal half is kept
  variants: smallest
  inputs: {v: [1, 1]}
  expect: {v: [0, 0x38800000]}
