//! What a validator must be told to allow, since it cannot know the device.

use crate::manifest::Needs;
use crate::spirv::needs::BlockLayout;

#[derive(Clone, Copy, Default)]
pub struct Allowances {
    pub standard_uniforms: bool,
    pub scalar_blocks: bool,
    pub scalar_workgroup_blocks: bool,
    pub local_size_id: bool,
    pub texture_offsets: bool,
    pub wide_bit_operations: bool,
}

impl Allowances {
    /// Each is for a feature that the module is then said to need.
    pub fn of(needs: &Needs, layout: BlockLayout) -> Self {
        let has = |feature: &str| needs.features.contains(feature);
        Self {
            standard_uniforms: layout == BlockLayout::StandardUniforms,
            scalar_blocks: layout == BlockLayout::Scalar,
            scalar_workgroup_blocks: has("workgroupMemoryExplicitLayoutScalarBlockLayout"),
            local_size_id: has("maintenance4"),
            texture_offsets: has("maintenance8"),
            wide_bit_operations: has("maintenance9"),
        }
    }

    /// For `spirv-val`. An older one is not given a flag that the module does not call for.
    pub fn flags(self) -> impl Iterator<Item = &'static str> {
        [
            (self.standard_uniforms, "--uniform-buffer-standard-layout"),
            (self.scalar_blocks, "--scalar-block-layout"),
            (
                self.scalar_workgroup_blocks,
                "--workgroup-scalar-block-layout",
            ),
            (self.local_size_id, "--allow-localsizeid"),
            (self.texture_offsets, "--allow-offset-texture-operand"),
            (self.wide_bit_operations, "--allow-vulkan-32-bit-bitwise"),
        ]
        .into_iter()
        .filter_map(|(is_allowed, flag)| is_allowed.then_some(flag))
    }
}
