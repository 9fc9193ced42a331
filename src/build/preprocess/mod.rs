//! GLSL's preprocessor, as glslang has it, and what its output shows: the code that a variant uses.
//!
//! It reports no errors. Wherever glslang would complain, or might read the text in another way, it answers
//! [`Unsure`], and glslang gets the text as it was written.

mod condition;
mod directives;
mod effects;
mod expander;
mod lexer;
mod outline;
mod prune;
mod reader;
mod symbols;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::directives::File;
use self::effects::Effects;
use self::outline::Outline;
pub use self::prune::Pruned;
use self::reader::Reader;
pub use self::reader::{Condition, Place};
use self::symbols::Symbols;
use crate::build::toolchain::CompilerInput;
use crate::support::digest::Digest;

/// The text has a fault, or something that only glslang should interpret.
#[derive(Clone, Copy, Debug)]
pub struct Unsure;

/// Keeps each header lexed, so one preprocessor should serve many variants.
#[derive(Default)]
pub struct Preprocessor {
    symbols: Symbols,
    effects: Effects,
    headers: FxHashMap<Digest, Arc<Result<File, Unsure>>>,
}

/// What the macros on one line came to.
pub struct MacroUse {
    pub expansion: String,
    /// In the order in which they were first expanded.
    pub macros: Vec<Definition>,
}

/// Where a macro is defined.
pub struct Definition {
    pub name: String,
    /// A file of the input, and a line of its text.
    pub file: usize,
    pub line: u32,
}

impl Preprocessor {
    /// `digests` has that of each file's text.
    pub fn prune(&mut self, input: &CompilerInput, digests: &[Digest]) -> Result<Pruned, Unsure> {
        let files = self.lex(input, digests);
        let mut reader = Reader::new(&mut self.symbols, &files, &input.files, None);
        reader.read_shader()?;
        let tokens = reader.output;
        self.effects.learn(&self.symbols);
        let outline = Outline::of(&tokens, &self.effects)?;
        let setting = Digest::of_value(&(input.stage, input.target));
        Ok(Pruned::of(&outline, &self.symbols, setting))
    }

    /// The conditions that the variant reaches, in order.
    pub fn conditions(
        &mut self,
        input: &CompilerInput,
        digests: &[Digest],
    ) -> Result<Vec<Condition>, Unsure> {
        let files = self.lex(input, digests);
        let mut reader = Reader::new(&mut self.symbols, &files, &input.files, None);
        reader.evaluated = Some(Vec::new());
        reader.read_shader()?;
        Ok(reader.evaluated.unwrap_or_default())
    }

    /// `None` unless the line is code in which a macro is expanded.
    pub fn macro_use(
        &mut self,
        input: &CompilerInput,
        digests: &[Digest],
        file: usize,
        line: u32,
    ) -> Option<MacroUse> {
        let files = self.lex(input, digests);
        let place = Some(Place { file, line });
        let mut reader = Reader::new(&mut self.symbols, &files, &input.files, place);
        // What comes after the line has no bearing on it.
        let _ = reader.read_shader();
        let watch = reader.watch.filter(|watch| !watch.macros.is_empty())?;
        let mut expansion = String::new();
        self.symbols.write_for_people(&watch.tokens, &mut expansion);
        let definition = |&(name, place): &(_, Place)| Definition {
            name: self.symbols.spelling(name).to_owned(),
            file: place.file,
            line: place.line,
        };
        Some(MacroUse {
            expansion,
            macros: watch.macros.iter().map(definition).collect(),
        })
    }

    fn lex(&mut self, input: &CompilerInput, digests: &[Digest]) -> Vec<Arc<Result<File, Unsure>>> {
        let mut files = vec![Arc::new(File::of(&input.files[0].text, &mut self.symbols))];
        for (header, digest) in input.files.iter().zip(digests).skip(1) {
            let lex = || Arc::new(File::of(&header.text, &mut self.symbols));
            files.push(self.headers.entry(*digest).or_insert_with(lex).clone());
        }
        files
    }
}
