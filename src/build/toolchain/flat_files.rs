//! Lays a variant's files out in one folder, for an external compiler.

use super::input::{CompilerInput, InputFile};
use super::kind::ExternalKind;
use crate::build::source::{Import, include_lines, without_comments};

/// clspv turns on every warning that clang has. These are about ordinary OpenCL C.
const PEDANTRY: [&str; 16] = [
    "cast-align",
    "conditional-uninitialized",
    "declaration-after-statement",
    "double-promotion",
    "float-equal",
    "implicit-int-conversion",
    "implicit-int-float-conversion",
    "missing-prototypes",
    "missing-variable-declarations",
    "newline-eof",
    "padded",
    "shorten-64-to-32",
    "sign-compare",
    "sign-conversion",
    "unused-macros",
    "unused-parameter",
];

/// The name and the bytes of each file.
pub fn of<'a>(input: &'a CompilerInput, kind: ExternalKind) -> Vec<(&'a str, Vec<u8>)> {
    let mut texts = Vec::from_iter(
        input
            .files
            .iter()
            .map(|file| with_flat_includes(file, input)),
    );
    let mut heads = vec![Vec::new(); texts.len()];
    if kind == ExternalKind::Slangc {
        for (file, text) in input.files.iter().zip(&mut texts) {
            *text = with_flat_imports(text, file, input, &mut |module| {
                heads[module] = input.macros.clone()
            });
        }
        heads[0].clear();
    } else if kind == ExternalKind::Clspv {
        heads[0] = PEDANTRY
            .map(|name| format!("#pragma clang diagnostic ignored \"-W{name}\""))
            .into();
    }
    let whole = |(text, head): (String, Vec<String>)| {
        if head.is_empty() {
            text
        } else {
            format!("{}\n#line 1\n{text}", head.join("\n"))
        }
    };
    let names = input.files.iter().map(|file| file.name.as_str());
    names
        .zip(
            texts
                .into_iter()
                .zip(heads)
                .map(whole)
                .map(String::into_bytes),
        )
        .collect()
}

/// `text` with each import naming its file in the one folder. A name that no file has may be one of Slang's own modules.
fn with_flat_imports(
    text: &str,
    file: &InputFile,
    input: &CompilerInput,
    imported: &mut dyn FnMut(usize),
) -> String {
    let mut rewrite = |line: &str, import: Import| {
        let place_of = |wanted: &String| file.includes.iter().find(|(text, _)| text == wanted)?.1;
        let module = import
            .files()
            .iter()
            .find_map(place_of)
            .inspect(|&module| imported(module));
        let name = module.map(|module| input.files[module].name.as_str());
        let name = name.or(import.path().map(|_| "an undeclared file"))?;
        let (at, _) = line.match_indices(import.target).find(|(at, _)| {
            line[at + import.target.len()..]
                .trim_start()
                .starts_with(';')
        })?;
        Some(format!(
            "{}\"{name}\"{}",
            &line[..at],
            &line[at + import.target.len()..]
        ))
    };
    let code = without_comments(text);
    let lines = text
        .split_inclusive('\n')
        .zip(code.lines().chain(std::iter::repeat("")));
    lines
        .map(|(line, code)| {
            Import::on(code)
                .and_then(|import| rewrite(line, import))
                .unwrap_or_else(|| line.to_owned())
        })
        .collect()
}

/// The text with each include naming its file in the one folder, or failing if it means no declared file.
fn with_flat_includes(file: &InputFile, input: &CompilerInput) -> String {
    let rewrite = |line: &str, wanted: &str| {
        let quoted = [format!("\"{wanted}\""), format!("<{wanted}>")]
            .into_iter()
            .find(|form| line.contains(form))?;
        let found = file.includes.iter().find(|(text, _)| text == wanted)?.1;
        // Comments around the directive stay, since one may go on over other lines.
        Some(match found {
            Some(index) => line.replace(&quoted, &format!("\"{}\"", input.files[index].name)),
            None => line
                .replace(&quoted, "of an undeclared file")
                .replace("include", "error include"),
        })
    };
    let lines = file.text.split_inclusive('\n').zip(
        include_lines(&file.text)
            .into_iter()
            .chain(std::iter::repeat(None)),
    );
    lines
        .map(|(line, wanted)| {
            wanted
                .and_then(|wanted| rewrite(line, &wanted))
                .unwrap_or_else(|| line.to_owned())
        })
        .collect()
}
