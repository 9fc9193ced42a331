//! The limits that `docs/reference/limits.md` states. Each is well above real use.

use std::time::Duration;

/// Any one input file.
pub const FILE_BYTES: usize = 16 << 20;
/// One variant's expanded text.
pub const EXPANDED_BYTES: usize = 16 << 20;
/// The expanded text of all variants of one template.
pub const TEMPLATE_OUTPUT_BYTES: usize = 512 << 20;
/// Variants in one build.
pub const VARIANTS: usize = 100_000;
/// Running a template for one variant.
pub const TEMPLATE_TIME: Duration = Duration::from_secs(5);
pub const TEMPLATE_MEMORY: usize = 256 << 20;
/// Compiling or optimising one variant, unless `--compile-timeout` says otherwise.
pub const COMPILE_SECONDS: u64 = 60;
/// One compiler worker.
pub const WORKER_MEMORY: u64 = 2 << 30;
pub const YAML_DEPTH: usize = 64;
/// Values in one YAML file, with aliases written out.
pub const YAML_NODES: usize = 1_000_000;
pub const INCLUDE_DEPTH: usize = 100;
/// `#include` directives that one variant's compilation follows.
pub const INCLUDES: usize = 10_000;
/// The members of one GLSL struct, with those of the structs in it.
pub const STRUCT_MEMBERS: usize = 100_000;
