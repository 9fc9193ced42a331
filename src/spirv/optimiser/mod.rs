//! The optimiser behind `-O fast`.
//!
//! Each function is lifted to a tree of selections and loops. One walk over an entry point's tree then inlines,
//! promotes, folds and unrolls as it goes, and builds a second tree in SSA form. What is dead is pruned from that
//! one, and the rest is laid out in blocks again. Since both are trees, the control flow is always structured.

mod blocks;
mod branches;
mod builder;
mod calls;
mod code;
mod composites;
mod dead_code;
mod declined;
mod effects;
mod exits;
mod flatten;
mod fold;
mod instructions;
mod lift;
mod loops;
mod memory;
mod promote;
mod returns;
mod source;
mod styles;
mod tree;
mod walk;
mod walker;
mod write;

use rustc_hash::FxHashSet;

use self::code::Code;
pub use self::declined::Declined;
use self::source::Source;
use self::walker::Walker;
use super::binary::Module;
use super::ir::Index;
use super::passes::strip;

/// With `debug`, lines and the names of what remains are kept.
pub fn optimise(module: &Module, debug: bool) -> Result<Module, Declined> {
    if !module.imports(strip::SHADER_DEBUG_INFO).is_empty() {
        return match debug {
            true => Err(Declined::FullDebugInformation),
            false => optimise(&strip::shader_debug_info(module), debug),
        };
    }
    let index = Index::new(module);
    let source = Source::of(&index)?;
    // Only the walk can tell which indexes are constant. It starts again when a variable has to stay in memory.
    let mut pinned = FxHashSet::default();
    loop {
        let (mut code, before) = (Code::new(&index), pinned.len());
        let functions = source
            .roots
            .iter()
            .map(|&root| Walker::new(&source, &mut code, &mut pinned).root(root));
        let functions: Result<Vec<_>, _> = functions.collect();
        if pinned.len() > before {
            continue;
        }
        let mut functions = functions?;
        for function in &mut functions {
            dead_code::remove(&mut code, function);
            flatten::flatten(&mut code, &mut function.body);
        }
        return write::module(&source, &code, &functions, debug);
    }
}
