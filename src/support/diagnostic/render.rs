//! Draws diagnostics with their source lines, in colour.

use std::collections::BTreeSet;
use std::ops::Range;

use annotate_snippets::{
    Annotation, AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet,
};

use super::{Diagnostic, Entrance, Failure, Location, counted, printable};

/// A longer line is cut to the part around its marks.
const WIDTH: usize = 180;

/// The text has terminal escapes, which `anstream` drops where they do not belong.
pub fn warnings(warnings: &[Diagnostic], entrance: Entrance) -> String {
    warnings
        .iter()
        .map(|warning| draw(warning, Level::WARNING, None, entrance) + "\n")
        .collect()
}

/// Every error, up to a number that a reader can take in.
pub fn errors(Failure(errors): &Failure, entrance: Entrance) -> String {
    const MOST: usize = 20;
    let mut reports: Vec<String> = errors
        .iter()
        .take(MOST)
        .map(|error| draw(error, Level::ERROR, None, entrance))
        .collect();
    if errors.len() > MOST {
        reports.push(format!(
            "and {}\n",
            counted(errors.len() - MOST, "more error")
        ));
    }
    reports.extend(tally(errors));
    reports.join("\n")
}

/// How far the errors reach, where they are in more than one file.
fn tally(errors: &[Diagnostic]) -> Option<String> {
    let places = errors.iter().filter_map(|error| error.locations.first());
    let files = BTreeSet::from_iter(places.map(|place| &place.path)).len();
    let variants = BTreeSet::from_iter(errors.iter().flat_map(|error| &error.variants)).len();
    let mut line = format!(
        "{} in {}",
        counted(errors.len(), "error"),
        counted(files, "file")
    );
    if variants > 0 {
        line += &format!(", for {}", counted(variants, "variant"));
    }
    (files > 1).then(|| line + "\n")
}

/// With its kind beside its level, as in `warning[race]`.
pub fn finding(finding: &Diagnostic, kind: &str, is_error: bool) -> String {
    let level = if is_error {
        Level::ERROR
    } else {
        Level::WARNING
    };
    draw(finding, level, Some(kind), Entrance::default()) + "\n"
}

fn draw(diagnostic: &Diagnostic, level: Level, kind: Option<&str>, entrance: Entrance) -> String {
    let lines = |text: &str| text.lines().map(printable).collect::<Vec<_>>().join("\n");
    let variants = match diagnostic.variants.as_slice() {
        [] => None,
        [only] => Some(format!("in variant {}", printable(only))),
        [first, rest @ ..] => Some(format!(
            "in variant {}, and {} more",
            printable(first),
            rest.len()
        )),
    };
    let hints = diagnostic.hints.iter().map(|hint| hint.words(entrance));
    let notes = variants
        .into_iter()
        .chain(diagnostic.notes.iter().cloned())
        .chain(hints);
    let places = diagnostic
        .locations
        .iter()
        .enumerate()
        .map(|(number, location)| place(location, number == 0));
    let mut title = level.primary_title(lines(&diagnostic.message));
    if let Some(kind) = kind {
        title = title.id(kind);
    }
    let group = Group::with_title(title)
        .elements(places)
        .elements(notes.map(|note| Level::NOTE.no_name().message(lines(&note))));
    Renderer::styled().term_width(WIDTH).render(&[group]) + "\n"
}

fn place(location: &Location, is_at_fault: bool) -> Element<'static> {
    let path = printable(&location.path);
    if location.line == 0 || location.text.is_empty() {
        return Origin::path(location.to_string()).into();
    }
    let kind = if is_at_fault {
        AnnotationKind::Primary
    } else {
        AnnotationKind::Context
    };
    let label = (!location.label.is_empty()).then(|| printable(&location.label));
    let mark: Annotation = kind.span(marked_bytes(location)).label(label);
    Snippet::source(printable(&location.text))
        .path(path)
        .line_start(location.line as usize)
        .annotation(mark)
        .into()
}

/// Within the printable form of the line. With no column, all of the line but its margins is marked.
fn marked_bytes(location: &Location) -> Range<usize> {
    let Some(before) = (location.column as usize).checked_sub(1) else {
        let line = printable(&location.text);
        let end = line.trim_end().len();
        return end - line.trim().len()..end;
    };
    let bytes =
        |count: usize| printable(&location.text.chars().take(count).collect::<String>()).len();
    bytes(before)..bytes(before + location.width.max(1) as usize)
}

#[cfg(test)]
mod tests {
    use anstream::adapter::strip_str;
    use insta::assert_snapshot;

    use super::*;
    use crate::support::diagnostic::{Hint, merge};

    fn plain(errors: Vec<Diagnostic>, entrance: Entrance) -> String {
        strip_str(&super::errors(&Failure(errors), entrance)).to_string()
    }

    #[test]
    fn one_cause_in_many_variants_is_one_report_that_points_at_the_word() {
        let at = Location::line("scale.glsl", "#version 450\n\tx = upscale(sacle);\n", 2)
            .at_word("sacle");
        let error = Diagnostic::new("undeclared")
            .at(at)
            .suggest("sacle", ["x", "scale"]);
        let merged =
            merge(["a (T=half)", "b", "c"].map(|variant| error.clone().in_variant(variant)));
        assert_snapshot!(plain(merged, Entrance::CommandLine));
    }

    #[test]
    fn several_places_each_have_their_label() {
        let text = "a: 1\nb: 2\na: 3\n";
        let error = Diagnostic::new("the key `a` stands twice")
            .at(Location::line("v.yaml", text, 3)
                .at(1, 1)
                .labelled("again here"))
            .at(Location::line("v.yaml", text, 1).labelled("first here"))
            .at(Location::file("other.yaml"));
        assert_snapshot!(plain(vec![error], Entrance::CommandLine));
    }

    #[test]
    fn a_hint_is_worded_for_each_entrance() {
        let error = Diagnostic::new("too slow").hint(Hint::RaiseCompileTimeout);
        let all = [Entrance::CommandLine, Entrance::Bazel, Entrance::Nix]
            .map(|by| plain(vec![error.clone()], by));
        assert_snapshot!(all.concat());
    }

    #[test]
    fn the_users_control_characters_do_not_reach_the_terminal() {
        let at = Location::line("a\x1b[2J", "\x1b[2J b", 1).at_word("b");
        let drawn = errors(
            &Failure(vec![Diagnostic::new("\x1b[2J").at(at).note("\x1b[2J")]),
            Entrance::CommandLine,
        );
        assert!(
            !drawn.contains("\x1b[2J") && drawn.contains("\x1b[1m"),
            "{drawn}"
        );
    }
}
