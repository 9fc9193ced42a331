#version 450
#include "a.h" // é
$x = '%d' % (7 % 4)
$names = [
  "a",  # one
  """b""",
]
$for i in range(2):
  $if i:
    a ${ {1: f'{i % 2}'}[i] } \

  $else:
    ${texel_type('half')}
