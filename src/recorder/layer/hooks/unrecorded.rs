//! The commands that run shaders and are only counted.

use std::ffi::c_void;

use ash::vk;

use crate::recorder::spool::Miss;

type Pointer = *const c_void;

macro_rules! counted {
    ($($miss:ident: $($name:literal)|+ fn $function:ident($($argument:ident: $type:ty),*);)*) => {
        hooks! { |device, next| $(
            $($name)|+
            fn $function(commands: vk::CommandBuffer $(, $argument: $type)*) {
                device.record(commands, true, |own, _, _| own.tally.miss(Miss::$miss));
                next(commands $(, $argument)*)
            }
        )*}
    };
}

// A buffer's handle and a size are both 64 bits.
counted! {
    Draw: c"vkCmdDraw" fn draw(a: u32, b: u32, c: u32, d: u32);
    Draw: c"vkCmdDrawIndexed" fn indexed(a: u32, b: u32, c: u32, d: i32, e: u32);
    Draw: c"vkCmdDrawIndirect" fn indirect(a: u64, b: u64, c: u32, d: u32);
    Draw: c"vkCmdDrawIndexedIndirect" fn indexed_indirect(a: u64, b: u64, c: u32, d: u32);
    Draw: c"vkCmdDrawIndirectCount" | c"vkCmdDrawIndirectCountKHR" | c"vkCmdDrawIndirectCountAMD"
        fn indirect_count(a: u64, b: u64, c: u64, d: u64, e: u32, f: u32);
    Draw: c"vkCmdDrawIndexedIndirectCount" | c"vkCmdDrawIndexedIndirectCountKHR" | c"vkCmdDrawIndexedIndirectCountAMD"
        fn indexed_indirect_count(a: u64, b: u64, c: u64, d: u64, e: u32, f: u32);
    Draw: c"vkCmdDrawMultiEXT" fn multi(a: u32, b: Pointer, c: u32, d: u32, e: u32);
    Draw: c"vkCmdDrawMultiIndexedEXT" fn multi_indexed(a: u32, b: Pointer, c: u32, d: u32, e: u32, f: Pointer);
    Draw: c"vkCmdDrawIndirectByteCountEXT" fn byte_count(a: u32, b: u32, c: u64, d: u64, e: u32, f: u32);
    Draw: c"vkCmdDrawMeshTasksEXT" fn mesh(a: u32, b: u32, c: u32);
    Draw: c"vkCmdDrawMeshTasksIndirectEXT" fn mesh_indirect(a: u64, b: u64, c: u32, d: u32);
    Draw: c"vkCmdDrawMeshTasksIndirectCountEXT" fn mesh_count(a: u64, b: u64, c: u64, d: u64, e: u32, f: u32);
    Rays: c"vkCmdTraceRaysKHR" fn rays(a: Pointer, b: Pointer, c: Pointer, d: Pointer, e: u32, f: u32, g: u32);
    Rays: c"vkCmdTraceRaysIndirectKHR" fn rays_indirect(a: Pointer, b: Pointer, c: Pointer, d: Pointer, e: u64);
    Rays: c"vkCmdTraceRaysIndirect2KHR" fn rays_indirect2(a: u64);
    Generated: c"vkCmdExecuteGeneratedCommandsEXT" fn generated(a: u32, b: Pointer);
    Generated: c"vkCmdExecuteGeneratedCommandsNV" fn generated_nv(a: u32, b: Pointer);
}
