//! The compilers, the optimiser and the validator: shader text to valid SPIR-V, in two halves that are
//! cached apart. The first translates, and the second finishes.

mod allowances;
pub mod clspv;
mod command_lines;
mod error;
mod external;
mod finish;
mod flat_files;
pub mod glsl;
mod glslang;
mod heap;
mod input;
mod kind;
mod libraries;
pub mod messages;
mod program;
pub mod spirv_tools;
mod translate;

pub use self::error::{FinishError, TranslateError, TranslateFault};
pub use self::finish::{DeclaredTools, Finish, Finished, Remarks, check, finish};
pub use self::heap::provide_heaps;
pub use self::input::{CompilerInput, InputFile};
pub use self::kind::ExternalKind;
pub use self::libraries::own_libraries;
pub use self::program::External;
pub use self::spirv_tools::disassemble;
pub use self::translate::{Compiler, Translated};

/// The versions of the built-in compiler. `Cargo.toml` pins shaderc, which holds SPIRV-Tools of the same number.
pub fn built_in_versions() -> [(&'static str, String); 3] {
    [
        ("shaderc", "2025.3".into()),
        ("glslang", glslang::version()),
        ("patches", glslang::patches()),
    ]
}
