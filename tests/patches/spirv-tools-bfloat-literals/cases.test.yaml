- name: a literal is the high half of a float
  variants: literals
  inputs: {v: [0, 0, 0]}
  expect: {v: [0x40a00000, 0x3fff0000, 0x71800000]}
