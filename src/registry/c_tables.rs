//! The arrays that a C registry's shaders point at. Variants of one template mostly have equal ones, so
//! each is written once.

use std::collections::HashMap;

use serde::Serialize;

use super::context::Shader;
use super::literals::c_string;
use super::resources::{Binding, Constant};

/// C99 promises string literals of this length and no more.
const LONGEST_LITERAL: usize = 4095;

#[derive(Default, Serialize)]
pub struct Tables {
    /// In an order in which each follows those that it uses.
    arrays: Vec<Array>,
    /// For each shader, C expressions for its fields that are pointers.
    pointers: Vec<Pointers>,
    #[serde(skip)]
    known: HashMap<(&'static str, Vec<String>), String>,
}

#[derive(Serialize)]
struct Array {
    element: &'static str,
    name: String,
    items: Vec<String>,
}

#[derive(Serialize)]
struct Pointers {
    entry_point: String,
    bindings: String,
    spec_constants: String,
    kernels: String,
    features: String,
    device_extensions: String,
    weight_storage: String,
    bias_storage: String,
}

impl Tables {
    pub fn new(shaders: &[Shader]) -> Self {
        let mut tables = Self::default();
        tables.pointers = shaders
            .iter()
            .map(|shader| tables.pointers_of(shader))
            .collect();
        tables
    }

    fn pointers_of(&mut self, shader: &Shader) -> Pointers {
        let mut optional = |text: &str| {
            if text.is_empty() {
                "NULL".to_owned()
            } else {
                self.string(text)
            }
        };
        Pointers {
            weight_storage: optional(shader.weight_storage),
            bias_storage: optional(shader.bias_storage),
            entry_point: self.string(shader.entry_point),
            bindings: self.bindings(&shader.bindings),
            spec_constants: self.constants(&shader.spec_constants),
            kernels: self.kernels(&shader.kernels),
            features: self.array(
                "char *const",
                shader.features.iter().map(|name| c_string(name)).collect(),
            ),
            device_extensions: self.array(
                "char *const",
                shader
                    .device_extensions
                    .iter()
                    .map(|name| c_string(name))
                    .collect(),
            ),
        }
    }

    pub(super) fn bindings(&mut self, bindings: &[Binding]) -> String {
        let bindings = bindings
            .iter()
            .map(|b| {
                format!(
                    "{{{}u, {}u, {}u, {}u, {}}}",
                    b.set,
                    b.binding,
                    b.vulkan_value,
                    b.count,
                    self.string(b.name)
                )
            })
            .collect();
        self.array("spvkiln_binding", bindings)
    }

    pub(super) fn constants(&mut self, constants: &[Constant]) -> String {
        let constants = constants
            .iter()
            .map(|c| {
                format!(
                    "{{{}u, {}u, {:#x}ull, {}}}",
                    c.reflected.id,
                    c.size,
                    c.bits,
                    self.string(&c.reflected.name)
                )
            })
            .collect();
        self.array("spvkiln_spec_constant", constants)
    }

    pub(super) fn string(&mut self, text: &str) -> String {
        match text.len() {
            0..=LONGEST_LITERAL => c_string(text),
            _ => self.array(
                "char",
                text.bytes()
                    .chain([0])
                    .map(|byte| format!("'\\{byte:o}'"))
                    .collect(),
            ),
        }
    }

    pub(super) fn array(&mut self, element: &'static str, items: Vec<String>) -> String {
        if items.is_empty() {
            return "NULL".into();
        }
        let arrays = &mut self.arrays;
        let name = self
            .known
            .entry((element, items.clone()))
            .or_insert_with(|| {
                let name = format!("spvkiln_list_{}", arrays.len());
                arrays.push(Array {
                    element,
                    name: name.clone(),
                    items,
                });
                name
            });
        name.clone()
    }
}
