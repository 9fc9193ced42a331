- name: conversions go by the opcode
  variants: conversions
  inputs: {v: [0, 0]}
  expect: {v: [-1, 0x4f800000]}
- name: min, max and clamp go by the opcode
  variants: extremes
  inputs: {v: [0, 0, 0]}
  expect: {v: [-1, -1, 2]}
- name: a narrow constant is extended as the opcode says
  variants: narrow
  inputs: {v: [0, 0]}
  expect: {v: [-8, 0xfffc]}
