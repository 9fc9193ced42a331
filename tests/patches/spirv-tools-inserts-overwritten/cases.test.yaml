- name: a whole column hides the inserts before it
  variants: column
  inputs: {v: [2, 100, 200, 3, 400]}
  expect: {v: [6]}
