//! `spvkiln schema`: the JSON Schemas that give editors completion.

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum FileKind {
    Variants,
    Cases,
}

impl FileKind {
    pub fn schema(self) -> &'static str {
        match self {
            Self::Variants => include_str!("../../../schemas/variants.schema.json"),
            Self::Cases => include_str!("../../../schemas/cases.schema.json"),
        }
    }
}
