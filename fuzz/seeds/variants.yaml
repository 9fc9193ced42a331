.shared: &shared
	DTYPE: !!str float
	SIZE: !!python/tuple [0x10, 1_000, 1.5e+3, no, 1:30]
t:
	parameter_names_with_default_values: {<<: *shared, N: 1,
M: 'a'}
	generate_variant_forall:
		N: [RANGE: [1, 3]]
		DTYPE: [{VALUE: half, SUFFIX: h}]
	skip_if: N == 2
	shader_variants: [{NAME: t}, {NAME: u, M: ~}]
---
