//! Compiled Python, and whether it can change anything that outlives its run.

use std::cell::OnceCell;

use rustpython_vm::builtins::PyCode;
use rustpython_vm::bytecode::{CodeObject, ConstantData, Instruction, OpArgState};
use rustpython_vm::compiler::{self, CompileOpts, Mode};
use rustpython_vm::{PyRef, VirtualMachine};

use super::failure::{Cause, Failure, Place};
use super::limits::without_panics;

/// Built-in functions that lead to objects which all runs share.
const REFLECTIVE: [&str; 9] = [
    "compile", "delattr", "eval", "exec", "getattr", "globals", "locals", "setattr", "vars",
];
/// Attributes that do: special names, and the frames of generators, coroutines and tracebacks.
const REFLECTIVE_PREFIXES: [&str; 5] = ["__", "ag_", "cr_", "gi_", "tb_"];
/// Modules that hold only numbers and pure functions.
const STATELESS: [&str; 2] = ["itertools", "math"];

/// The user's code.
pub struct Script {
    code: CodeObject,
    /// Whether it can reach only its own globals and what it makes.
    pub(super) self_contained: bool,
    pub(super) imports: Vec<String>,
}

impl Script {
    /// `number` names it in a [`Place`].
    pub fn statements(text: &str, number: usize) -> Result<Self, Failure> {
        Self::compile(text, number, Mode::Exec)
    }

    /// Statements that end in an expression, which is the result.
    pub fn with_result(text: &str, number: usize) -> Result<Self, Failure> {
        Self::compile(text, number, Mode::BlockExpr)
    }

    fn compile(text: &str, number: usize, mode: Mode) -> Result<Self, Failure> {
        let compiled = without_panics(|| {
            compiler::compile(
                text,
                mode,
                &Place::file_name(number),
                CompileOpts::default(),
            )
        });
        let code = compiled.map_err(|error| Failure {
            cause: Cause::Syntax(error.to_string()),
            places: vec![Place {
                script: number,
                line: error.python_location().0,
            }],
        })?;
        let mut imports = Vec::new();
        let self_contained =
            survey(&code, &mut imports) && imports.iter().all(|name| STATELESS.contains(&&**name));
        Ok(Self {
            code,
            self_contained,
            imports,
        })
    }

    /// A new object for each run: the interpreter notes in it where it found each global.
    pub(super) fn load(&self, vm: &VirtualMachine) -> PyRef<PyCode> {
        vm.ctx.new_code(self.code.clone())
    }
}

/// Collects what `code` imports, and says whether it keeps to itself otherwise.
fn survey(code: &CodeObject, imports: &mut Vec<String>) -> bool {
    let reflects = |name: &String| {
        REFLECTIVE.contains(&name.as_str())
            || REFLECTIVE_PREFIXES
                .iter()
                .any(|prefix| name.starts_with(prefix))
    };
    let mut contained = !code.names.iter().any(reflects);
    let mut arguments = OpArgState::default();
    for unit in code.instructions.iter() {
        match arguments.get(*unit) {
            (Instruction::ImportName { namei }, argument) => {
                imports.push(code.names[namei.get(argument) as usize].clone());
            }
            (
                Instruction::LoadBuildClass
                | Instruction::StoreAttr { .. }
                | Instruction::DeleteAttr { .. }
                | Instruction::MatchClass { .. },
                _,
            ) => contained = false,
            _ => {}
        }
    }
    for constant in code.constants.iter() {
        if let ConstantData::Code { code } = constant {
            contained &= survey(code, imports);
        }
    }
    contained
}

/// Python of spvkiln's own, which defines names for the user's scripts. It is compiled once.
pub struct Helpers {
    text: &'static str,
    code: OnceCell<PyRef<PyCode>>,
}

impl Helpers {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            code: OnceCell::new(),
        }
    }

    pub(super) fn load(&self, vm: &VirtualMachine) -> PyRef<PyCode> {
        let compile =
            || compiler::compile(self.text, Mode::Exec, "<spvkiln>", CompileOpts::default());
        self.code
            .get_or_init(|| vm.ctx.new_code(compile().expect("our own Python compiles")))
            .clone()
    }
}
