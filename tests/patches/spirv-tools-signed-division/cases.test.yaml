- name: the negation of a quotient of the lowest integer
  variants: negated
  inputs: {v: [4, -2147483648]}
  expect: {v: [536870912, -1]}
- name: an exact multiple leaves nothing
  variants: multiple
  inputs: {v: [1]}
  expect: {v: [0]}
- name: an overflow in a branch that is not taken
  variants: overflow
  inputs: {v: [1]}
  expect: {v: [1]}
