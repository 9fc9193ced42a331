//! What a worker is asked to expand.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::preamble::Preamble;
use super::reader;
use crate::build::variants::Parameters;
use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::SourceFile;

/// One expansion, as a worker is asked for it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExpansionJob<'a> {
    pub template: Arc<SourceFile>,
    pub preludes: Cow<'a, [Arc<SourceFile>]>,
    /// Everything that the template can name.
    pub parameters: Parameters,
    /// The parameters that become macros.
    pub macros: Parameters,
    pub preamble: Preamble,
    pub replace_u16vecn: bool,
    pub subgroup_size: Option<u32>,
    /// Whether `template` is one Python expression, whose value is computed under the template's name.
    pub is_expression: bool,
    /// Whether nothing about the file says that it is a template: it has no parameters, or has them as macros.
    pub may_be_plain: bool,
}

impl ExpansionJob<'_> {
    pub(super) fn text(&self) -> Cow<'_, str> {
        if self.replace_u16vecn {
            without_u16(&self.template.text).into()
        } else {
            Cow::from(&self.template.text)
        }
    }

    pub(super) fn lines(&self) -> Result<Vec<reader::Line>, Diagnostic> {
        if self.is_expression {
            return Ok(vec![reader::expression(&self.template.text)]);
        }
        reader::read(&self.template, &self.text())
    }
}

/// `--replace-u16vecn`: for drivers without 16-bit integers. A file opts out by holding `codegen-nosub`.
fn without_u16(text: &str) -> String {
    if text.contains("codegen-nosub") {
        return text.to_owned();
    }
    let extension = "#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require";
    text.replace(extension, "")
        .replace("u16vec", "ivec")
        .replace("uint16_t", "int")
}
