//! The root of the layer's shared library. `layer.rs` says how it is built.

/// # Safety
/// Only the Vulkan loader may call it.
#[unsafe(export_name = "vkNegotiateLoaderLayerInterfaceVersion")]
pub unsafe extern "system" fn negotiate(
    negotiation: &mut spvkiln::recorder::layer::Negotiation,
) -> i32 {
    unsafe { spvkiln::recorder::layer::negotiate(negotiation) }
}
