- name: multiplies matrices whose sides are no multiples of a tile
  variants: "matmul_tiled_*"
  dispatch: [2, 3]
  push: {m: 19, n: 13, k: 21}
  inputs:
    left: {values: "i * 7 % 11", count: m * k}
    right: {values: "i * 5 % 13", count: k * n}
  expect: &product
    product: {values: "sum([left[i // n * k + j] * right[j * n + i % n] for j in range(k)])", count: m * n}
  tolerance: {abs: 0}

- name: multiplies signed matrices of several tiles
  variants: ["matmul_cooperative_*", "matmul_tiled_f*", "matmul_tiled_i*"]
  dispatch: [6, 4]
  push: {m: 32, n: 48, k: 64}
  inputs:
    left: {values: "i * 7 % 11 - 5", count: m * k}
    right: {values: "i * 5 % 13 - 6", count: k * n}
  expect: *product
  tolerance: {abs: 0}
  generated: false

- name: sums each row, past what one element can hold
  variants: "sum_*"
  dispatch: [3]
  spec: {local_size_x: 32}
  push: {count: 1000}
  inputs:
    terms: "[i * 37 % 128 for i in range(3 * count)]"
  expect:
    totals: "[sum(terms[row * count : (row + 1) * count]) for row in range(3)]"
  tolerance: {abs: 0}
