- name: the step has a high word
  variants: wide_step
  inputs: {v: [0]}
  expect: {v: [4]}
- name: the counter wraps past its bound
  variants: wrapping
  inputs: {v: [0]}
  expect: {v: [23]}
- name: a whole word wraps past its bound
  variants: wrapping_word
  inputs: {v: [0]}
  expect: {v: [5]}
- name: every kind of ordinary loop is still unrolled
  variants: ordinary
  inputs: {v: [0, 0, 0, 0, 0, 0]}
  expect: {v: [3, 4, 2, 3, 2, 3]}
- name: the comparison has no sign
  variants: unsigned_test
  inputs: {v: [4]}
  expect: {v: [0]}
- name: the loop leaves on true
  variants: leaves_on_true
  inputs: {v: [4]}
  expect: {v: [0]}
