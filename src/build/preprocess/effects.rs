//! The words through which a function that is never called can still change a module, or another function's errors.

use super::symbols::{Symbol, Symbols};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    /// glslang notes its use for the whole module, as it does a write to `gl_FragDepth`.
    Noted,
    /// It makes the uses of variables count wherever they are, so every function stays.
    Spreads,
    /// Together with [`Effect::Coherent`], it makes a use of a variable choose the memory model.
    Reference,
    Coherent,
    /// It belongs to the layout that gives `gl_WorkGroupSize` its value.
    LocalSize,
    /// It belongs to a layout that decides what a function may call.
    Mode,
}

/// The built-in variables and constants that are only read, by the starts of their names after `gl_`.
const INERT: [&str; 13] = [
    "GlobalInvocation",
    "LocalInvocation",
    "WorkGroup",
    "NumWorkGroups",
    "Subgroup",
    "NumSubgroups",
    "Scope",
    "Semantics",
    "StorageSemantics",
    "MatrixUse",
    "CooperativeMatrix",
    "VertexIndex",
    "InstanceIndex",
];

/// The effect of each symbol.
#[derive(Default)]
pub struct Effects(Vec<Effect>);

impl Effects {
    pub fn learn(&mut self, symbols: &Symbols) {
        let new = &symbols.spellings()[self.0.len()..];
        self.0.extend(new.iter().map(|word| effect_of(word)));
    }

    pub fn of(&self, symbol: Symbol) -> Effect {
        self.0[symbol.index()]
    }
}

fn effect_of(word: &str) -> Effect {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
    match word {
        "precise" | "invariant" => Effect::Spreads,
        "buffer_reference" => Effect::Reference,
        "nonprivate" | "volatile" => Effect::Coherent,
        "main" | "layout" | "vector" | "tensorARM" | "EmitStreamVertex" | "EndStreamPrimitive" => {
            Effect::Noted
        }
        "subgroup_uniform_control_flow" | "maximally_reconverges" => Effect::Noted,
        _ if word.ends_with("coherent") => Effect::Coherent,
        _ if starts_with(&["spirv_"]) => Effect::Spreads,
        _ if starts_with(&["local_size_"]) => Effect::LocalSize,
        _ if starts_with(&["derivative_group", "shading_rate"]) => Effect::Mode,
        _ if starts_with(&["coopmat", "fcoopmat", "icoopmat", "ucoopmat", "coopvec"]) => {
            Effect::Noted
        }
        _ if word.contains("InvocationInterlock") => Effect::Noted,
        _ => match word.strip_prefix("gl_") {
            Some(name) if !INERT.iter().any(|start| name.starts_with(start)) => Effect::Noted,
            _ => Effect::None,
        },
    }
}
