//! What a file's name says about it.

use crate::manifest::target::Stage;
use crate::support::spelling::spelt;

spelt! {
    /// What a shader is written in, by its extension.
    Language { Glsl = "glsl", Assembly = "spvasm", Binary = "spv", Hlsl = "hlsl", Slang = "slang", OpenCl = "cl" }
}

pub enum Kind {
    Shader {
        name: String,
        language: Language,
        stage: Option<Stage>,
    },
    Variants,
    Cases,
    /// Anything else can only be included.
    Other,
}

/// A file name up to its first dot, which is how variant files name it.
pub fn stem(file_name: &str) -> &str {
    file_name.split('.').next().unwrap_or_default()
}

pub fn without_tera(file_name: &str) -> &str {
    file_name.strip_suffix(".tera").unwrap_or(file_name)
}

pub fn classify(file_name: &str) -> Kind {
    let lower = without_tera(file_name).to_lowercase();
    let mut extensions = lower
        .split('.')
        .skip(1)
        .collect::<Vec<_>>()
        .into_iter()
        .rev();
    let (last, before) = (extensions.next().unwrap_or_default(), extensions.next());
    let (language, stage) = match (last, Stage::of_extension(last), last.parse()) {
        ("yaml" | "yml", ..) if before == Some("test") => return Kind::Cases,
        ("yaml" | "yml", ..) if !file_name.ends_with(".tera") => return Kind::Variants,
        (_, Some(stage), _) => (Language::Glsl, Some(stage)),
        (_, _, Ok(language)) => (language, before.and_then(Stage::of_extension)),
        _ => return Kind::Other,
    };
    let name = template_name(file_name, stage);
    Kind::Shader {
        name,
        language,
        stage,
    }
}

/// What a shader in this file is called, before any folders.
pub fn template_name(file_name: &str, stage: Option<Stage>) -> String {
    match stage.filter(|&stage| stage != Stage::Compute) {
        Some(stage) => format!("{}_{}", stem(file_name), stage.extension()),
        None => stem(file_name).to_owned(),
    }
}

/// The same with the inner parts of the name, so that `blur.h.comp` is `blur_h`.
pub fn name_with_dots(file_name: &str, stage: Option<Stage>) -> String {
    let mut parts = Vec::from_iter(without_tera(file_name).split('.'));
    if parts.len() > 1 {
        parts.pop();
    }
    // As in `sky.vert.glsl`.
    if names_language(file_name) && stage.is_some() {
        parts.pop();
    }
    template_name(&parts.join("_"), stage)
}

/// Whether the file's extension is that of a language, as in `a.glsl`, rather than of a stage or of nothing.
pub fn names_language(file_name: &str) -> bool {
    let extension = without_tera(file_name)
        .rsplit_once('.')
        .map(|(_, last)| last.to_lowercase());
    extension.is_some_and(|last| last.parse::<Language>().is_ok())
}

pub fn is_header(file_name: &str) -> bool {
    let extension = without_tera(file_name)
        .rsplit('.')
        .next()
        .unwrap_or_default();
    matches!(extension, "h" | "glslh" | "glsli" | "hlsli" | "inc" | "inl")
}

/// The extension of a source that has the same letters as this file's, as `glsl` has for `a.glls`.
pub fn meant_extension(file_name: &str) -> Option<&'static str> {
    let letters = |word: &str| {
        let mut letters: Vec<char> = word.to_lowercase().chars().collect();
        letters.sort_unstable();
        letters
    };
    let own = letters(without_tera(file_name).rsplit_once('.')?.1);
    let stages = Stage::ALL.iter().map(|stage| stage.extension());
    let mut known = stages.chain(["glsl", "hlsl", "slang", "spvasm", "yaml"]);
    known.find(|extension| letters(extension) == own && !is_source(file_name))
}

pub fn is_case_file(file_name: &str) -> bool {
    matches!(classify(file_name), Kind::Cases)
}

/// Whether it is the name of a shader, a header, a variant file or a case file.
pub fn is_source(file_name: &str) -> bool {
    is_header(file_name) || !matches!(classify(file_name), Kind::Other)
}
