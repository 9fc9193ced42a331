//! Finds the functions that Slang or HLSL text marks as entry points.

use super::identifiers;
use super::scan::without_comments;
use crate::manifest::target::Stage;

/// The name and the stage of each function that has a `[shader("STAGE")]` attribute, in order.
pub fn marked_entry_points(text: &str) -> Vec<(String, Stage)> {
    let code = without_comments(text);
    let mut found = Vec::new();
    for (at, word) in code.match_indices("shader") {
        if code[..at].trim_end().ends_with(['[', ','])
            && let Some(entry) = after_keyword(&code[at + word.len()..])
            && !found.contains(&entry)
        {
            found.push(entry);
        }
    }
    found
}

fn after_keyword(text: &str) -> Option<(String, Stage)> {
    let quoted = text
        .trim_start()
        .strip_prefix('(')?
        .trim_start()
        .strip_prefix('"')?;
    let (name, rest) = quoted.split_once('"')?;
    let name = name
        .to_lowercase()
        .replace("pixel", "fragment")
        .replace("task", "amplification");
    let stage = Stage::ALL
        .iter()
        .copied()
        .find(|stage| stage.hlsl_name() == name)?;
    // The parameters open with the first bracket that is in no attribute.
    let mut depth = 1;
    let (end, _) = rest.char_indices().find(|&(_, c)| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth <= 0 && c == '('
    })?;
    Some((identifiers(&rest[..end]).last()?.to_owned(), stage))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marked_functions_are_found_among_other_attributes() {
        let text = "[shader(\"compute\")] [numthreads(8, 1, 1)]\nvoid blur(uint3 i) {}\n// [shader(\"mesh\")] void no() {}\n\
                    [earlydepthstencil, shader( \"pixel\" )] vector<float, 4> fs () : SV_Target { shader(1); }";
        assert_eq!(
            marked_entry_points(text),
            [
                ("blur".into(), Stage::Compute),
                ("fs".into(), Stage::Fragment)
            ]
        );
    }
}
