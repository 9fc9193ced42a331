//! Reads the arguments of one run of glslc.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::log::Invocation;
use crate::build::source::{Language, lexically_normal};
use crate::build::template::{glsl_version, macro_and_value};
use crate::manifest::target::{Optimization, Stage, TargetEnv};
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::source_file::file_name;

/// All that decides a module's bytes, beside its source.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    pub macros: BTreeMap<String, String>,
    pub target: TargetEnv,
    pub optimization: Optimization,
    pub debug: bool,
    pub stage: Option<Stage>,
    pub language: Option<Language>,
    pub entry_point: Option<String>,
    pub include_folders: Vec<PathBuf>,
    pub std: Option<String>,
}

pub struct Compilation {
    pub source: PathBuf,
    pub output: PathBuf,
    pub recipe: Recipe,
    pub place: Location,
}

/// They ask for a depfile, or say what to do about warnings. `-c` only changes the output's default name.
const WITHOUT_EFFECT: [&str; 4] = ["-c", "-MD", "-Werror", "-w"];

#[derive(Default)]
struct Words {
    sources: Vec<PathBuf>,
    output: Option<PathBuf>,
    spirv: Option<String>,
}

impl Compilation {
    /// One for each source.
    pub fn of(invocation: &Invocation) -> Result<Vec<Self>, Diagnostic> {
        let Invocation {
            arguments,
            folder,
            place,
            ..
        } = invocation;
        let refuse =
            |word: &str, cause: String| Diagnostic::new(cause).at(place.clone().at_word(word));
        // glslc's own defaults, which are not ours.
        let mut recipe = Recipe {
            macros: BTreeMap::new(),
            target: TargetEnv::Vulkan1_0,
            optimization: Optimization::None,
            debug: false,
            stage: None,
            language: None,
            entry_point: None,
            include_folders: Vec::new(),
            std: None,
        };
        let (mut words, mut rest) = (Words::default(), arguments.iter());
        while let Some(word) = rest.next() {
            let is_after_source = !words.sources.is_empty();
            read(word, &mut rest, folder, &mut recipe, &mut words)
                .map_err(|cause| refuse(word, cause))?;
            if is_after_source && word.starts_with("-fshader-stage") {
                return Err(refuse(
                    word,
                    "glslc ignores a stage for the sources before it; put the flag first".into(),
                ));
            }
        }
        match (words.spirv, recipe.target) {
            (Some(spirv), TargetEnv::Vulkan1_1) if spirv == "1.4" => {
                recipe.target = TargetEnv::Vulkan1_1Spirv1_4
            }
            (Some(spirv), target) if spirv != target.spirv().to_string() => {
                return Err(refuse(
                    "--target-spv",
                    format!("spvkiln has no target for SPIR-V {spirv} on {target}"),
                ));
            }
            _ => {}
        }
        let names_outputs_itself =
            words.output.is_none() && arguments.iter().any(|word| word == "-c");
        match &words.sources[..] {
            [] => return Err(refuse("", "this command names no source".into())),
            _ if names_outputs_itself => {}
            [_] if words.output.is_some() => {}
            [_] => {
                return Err(refuse(
                    "",
                    "this command names no output; give it `-o` or `-c`".into(),
                ));
            }
            [first, ..] => {
                return Err(refuse(
                    &file_name(first),
                    "this command names several sources for one module".into(),
                ));
            }
        }
        if let Some(missing) = words.sources.iter().find(|source| !source.is_file()) {
            let error = refuse(
                &file_name(missing),
                format!("there is no file {}", missing.display()),
            );
            return Err(error.note("a relative path starts from the folder in which `import` runs"));
        }
        let compilation = |source: PathBuf| Self {
            output: words
                .output
                .clone()
                .unwrap_or_else(|| folder.join(file_name(&source) + ".spv")),
            source,
            recipe: recipe.clone(),
            place: place.clone(),
        };
        Ok(words.sources.into_iter().map(compilation).collect())
    }
}

fn read<'a>(
    word: &'a str,
    rest: &mut impl Iterator<Item = &'a String>,
    folder: &Path,
    recipe: &mut Recipe,
    words: &mut Words,
) -> Result<(), String> {
    let path = |text: &str| lexically_normal(&folder.join(text.replace('\\', "/")));
    let with_value = ["-o", "-D", "-I", "-x", "-MF", "-MT"]
        .into_iter()
        .find_map(|flag| Some((flag, word.strip_prefix(flag)?)));
    let (flag, value) = match with_value {
        Some((flag, "")) => (
            flag,
            rest.next()
                .ok_or(format!("`{flag}` has no value"))?
                .as_str(),
        ),
        Some(joined) => joined,
        None => word.split_once('=').unwrap_or((word, "")),
    };
    match flag {
        "-o" => words.output = Some(path(value)),
        "-I" => recipe.include_folders.push(path(value)),
        "-D" => recipe
            .macros
            .extend([macro_and_value(value).map_err(|cause| cause.to_string())?]),
        "-x" if ["glsl", "hlsl"].contains(&value) => recipe.language = value.parse().ok(),
        "-O" => recipe.optimization = Optimization::DEFAULT,
        "-Os" => recipe.optimization = Optimization::Size,
        "-O0" => recipe.optimization = Optimization::None,
        "-g" => recipe.debug = true,
        "--target-env" if value == "vulkan" => recipe.target = TargetEnv::Vulkan1_0,
        "--target-env" => {
            recipe.target = value.parse().map_err(|cause| format!("{flag}: {cause}"))?
        }
        "--target-spv" => words.spirv = Some(value.trim_start_matches("spv").into()),
        "-fshader-stage" => {
            let name = value
                .replace("tesscontrol", "tesc")
                .replace("tesseval", "tese");
            recipe.stage = Some(Stage::named(&name).map_err(|cause| format!("{flag}: {cause}"))?);
        }
        "-std" => {
            recipe.std = Some(glsl_version(value).map_err(|cause| format!("{flag}: {cause}"))?)
        }
        "-fentry-point" => recipe.entry_point = Some(value.into()),
        "-MF" | "-MT" => {}
        _ if WITHOUT_EFFECT.contains(&word) => {}
        _ if word.starts_with(['-', '@', '$', '&', '|', ';', '<', '>']) => {
            return Err(format!("`{word}` cannot be carried over to a variant file"));
        }
        _ => words.sources.push(path(word)),
    }
    Ok(())
}
