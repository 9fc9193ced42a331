- name: the failing test changes the counter too
  variants: counted_down
  inputs: {v: [3, 5]}
  expect: {v: [15, -1]}
- name: the failing test has its effect too
  variants: effect
  inputs: {v: [0, 0]}
  expect: {v: [3, 2]}
- name: a call in the test does not keep the loop
  variants: called
  inputs: {v: [9, 9, 9, 9]}
  expect: {v: [0, 1, 2, 9]}
- name: a phi follows the loop
  variants: phi_after
  inputs: {v: [4]}
  expect: {v: [12]}
- name: a phi follows the header
  variants: phi_inside
  inputs: {v: [4, 0]}
  expect: {v: [12, 2]}
- name: only some trips come to the test
  variants: test_passed_by
  inputs: {v: [4]}
  expect: {v: [20]}
