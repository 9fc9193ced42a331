//! Runs the files of `tests/optimiser`. Each is a shader, followed by the trees that the optimiser should make of it.
//!
//! The expected text is in comments, after a line such as `// ---- optimised`. That line may go on with settings:
//! `vulkan1.3` for the target, and `unrolled=N` or `module=N` for the budget. `// ---- lifted` shows the tree of the
//! input instead. With `INSTA_UPDATE=always`, the files are rewritten with what is found.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::input::Input;
use super::inspect::{input_as_text, ssa_as_text};
use super::pipeline::{optimise, with_optimised};
use crate::build::toolchain::{self, spirv_tools};
use crate::manifest::target::TargetEnv;
use crate::spirv::ir::Index;
use crate::spirv::samples;

/// Gives the text that should follow the line with these settings.
fn found(name: &str, shader: &str, settings: &str) -> String {
    let mut budget = Budget::STANDARD;
    let mut target = TargetEnv::Vulkan1_1;
    let mut words = settings.split_whitespace();
    let tree = words.next();
    for setting in words {
        match setting.split_once('=') {
            Some(("unrolled", count)) => budget.unrolled = count.parse().unwrap(),
            Some(("module", count)) => budget.module = count.parse().unwrap(),
            _ => target = setting.parse().unwrap(),
        }
    }
    let module = match name.ends_with(".spvasm") {
        true => spirv_tools::assemble(shader, target).unwrap(),
        false => samples::for_target(name, shader, target),
    };
    toolchain::check(&module, target).unwrap_or_else(|cause| panic!("{name} is invalid: {cause}"));
    let index = Index::new(&module);
    match optimise(&index, false, budget) {
        Ok(optimised) => {
            _ = toolchain::check(&optimised, target)
                .unwrap_or_else(|cause| panic!("{name}: {cause}"))
        }
        Err(cause) => return format!("declined: {cause}\n"),
    }
    match tree {
        Some("lifted") => input_as_text(&Input::of(&index, &FxHashSet::default()).unwrap()),
        Some("optimised") => with_optimised(&index, budget, |input, ssa, all| {
            ssa_as_text(ssa, &input.decorations, all)
        })
        .unwrap(),
        _ => panic!("{name} asks for no known tree"),
    }
}

/// Gives the file as it should be.
fn brought_up_to_date(name: &str, text: &str) -> String {
    let comment = if name.ends_with(".spvasm") { ";" } else { "//" };
    let rule = format!("{comment} ---- ");
    let mut parts = text.split(&rule);
    let shader = parts.next().unwrap();
    let mut updated = shader.to_owned();
    for part in parts {
        let settings = part.lines().next().unwrap();
        updated += &format!("{rule}{settings}\n");
        for line in found(name, shader, settings).lines() {
            updated += &format!("{comment} {line}\n");
        }
    }
    assert!(updated != shader, "{name} expects nothing");
    updated
}

#[test]
fn each_shader_gives_the_trees_that_stand_beside_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/optimiser");
    let rewrites = std::env::var("INSTA_UPDATE").is_ok_and(|it| it == "always");
    let mut differences = String::new();
    let mut count = 0;
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let updated = brought_up_to_date(name, &text);
        if rewrites {
            std::fs::write(&path, &updated).unwrap();
        } else if updated != text {
            let difference = similar::TextDiff::from_lines(&text, &updated);
            differences += &difference.unified_diff().header(name, "found").to_string();
        }
        count += 1;
    }
    assert!(differences.is_empty(), "{differences}");
    assert!(count > 0);
}
