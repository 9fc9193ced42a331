- name: a clamped slice times a transpose
  variants: product
  inputs: {src: {values: "i * 7 % 11 - 5", count: 1024}}
  define: |
    def left(row, column):
        return ((row + 3) * 32 + column + 8) * 7 % 11 - 5 if row < 29 and column < 24 else 2
  expect: {dst: {values: "0.5 + sum(left(i // 32, k) * src[i % 32 * 32 + k] for k in range(32))", count: 1024}}
- name: blocks of sixteen
  variants: decoded
  inputs: {src: {range: [0, 128]}}
  expect: {dst: {values: "i // 16 * 2 + (i // 16 * 2 + 1) * (i % 16) + 1000 * (i // 32)", count: 1024}}
- name: rows below the diagonal, and columns elsewhere
  variants: reduced
  inputs: {src: {values: "i * i % 101", count: 1024}}
  expect:
    dst: {values: "-2 * max(src[i // 32 * 32:][:32]) if i % 32 < i // 32 else sum(src[i % 32::32])", count: 1024}
- name: a product that is too large for a half
  variants: mixed
  expect: {dst: {values: "120000.25 + 3 * i", count: 4}}
- name: every value
  variants: nibbles
  expect: {dst: [0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6]}
