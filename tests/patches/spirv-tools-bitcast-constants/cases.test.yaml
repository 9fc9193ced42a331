- name: narrow components share words
  variants: packed
  inputs: {v: {values: 0, count: 11}}
  expect: {v: [0x08070605, 0x01ff00fe, 0x00030009, 0x0201, 0x0c, 7, 0x00040003, 5, 0x40003800, 5, -17408]}
- name: a half has no sign extension
  variants: negative_bits
  inputs: {v: [3]}
  expect: {v: [-6]}
- name: a null component has a word
  variants: null_component
  inputs: {v: [9, 32]}
  expect: {v: [7]}
