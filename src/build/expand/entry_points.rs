//! Gives the variants of Slang and HLSL the entry points and stages that their text marks.

use super::unit::Text;
use crate::build::source::{Language, Shader, marked_entry_points};
use crate::build::variants::{Value, Variant, VariantSetting};
use crate::manifest::target::Stage;

pub fn marked_in(shader: &Shader, text: &Text) -> Vec<(String, Stage)> {
    match shader.language {
        Language::Slang | Language::Hlsl => marked_entry_points(&text.expansion.text),
        _ => Vec::new(),
    }
}

/// One variant for each marked function, unless the variant has an entry point: one that it names, the one in
/// `--env`, or a marked `main`. A stage that it is known to have narrows the choice.
pub fn for_each_entry_point(
    variant: Variant,
    shader: &Shader,
    text: &Text,
    from_env: Option<&str>,
) -> Vec<Variant> {
    let mut marked = marked_in(shader, text);
    let told = variant
        .settings
        .get(VariantSetting::Stage)
        .map(|stage| Stage::named(&stage.to_string()).ok());
    if let Some(wanted) = told.or(shader.stage.map(Some)) {
        marked.retain(|(_, stage)| Some(*stage) == wanted);
    }
    let own = variant
        .parameters
        .get("ENTRY_POINT")
        .filter(|name| **name != Value::None)
        .map(Value::to_string);
    let main = marked
        .iter()
        .any(|(name, _)| name == "main")
        .then_some("main");
    let chosen = own.as_deref().or(from_env).or(main);
    marked.retain(|(name, _)| chosen.is_none_or(|chosen| chosen == name));
    if marked.is_empty() {
        return vec![variant];
    }
    let one = |(name, stage): &(String, Stage)| {
        let mut variant = variant.clone();
        variant
            .settings
            .set(VariantSetting::Stage, stage.name().into());
        if chosen.is_none() {
            variant
                .parameters
                .insert("ENTRY_POINT".into(), name.as_str().into());
        }
        if marked.len() > 1 {
            let is_only_of_stage = marked.iter().filter(|(_, other)| other == stage).count() == 1;
            let suffix = if is_only_of_stage {
                stage.extension()
            } else {
                name
            };
            variant.name += &format!("_{suffix}");
            variant.family += &format!("_{suffix}");
        }
        variant
    };
    marked.iter().map(one).collect()
}
