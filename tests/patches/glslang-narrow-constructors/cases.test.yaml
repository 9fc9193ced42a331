- name: a type that is only stored is made from any other number
  variants: stored
  inputs: {whole: 6, real: 2.5, s16: -4, s8: -3, u8: 200, Out: 99}
  expect:
    halves: [3, 0, -7, 9, 1, 6, 1, 4, -3]
    half_pairs: [[2, 5], [6, 5], [6, 6]]
    shorts: [-2, 2, 200, -3]
    unsigned_shorts: [300, 65533, 65532]
    short_pairs: [[1, -3], [6, 7]]
    bytes: [-5, -56]
    unsigned_bytes: [1, 6, 2]
