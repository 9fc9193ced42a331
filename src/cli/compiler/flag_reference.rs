//! Writes `docs/reference/flags.md` from the definitions of both programs' command lines.

use clap::{Arg, Command};

const INTRODUCTION: &str = "# Commands and flags\n\n\
    <!-- Written by `spvkiln flag-reference`. Change the help text in the source, and run that again. -->\n\n\
    `spvkiln COMMAND --help` prints the same text. [The command line](command-line.md) describes what all commands share.\n";

pub fn markdown(program: &Command) -> String {
    let commands = Vec::from_iter(
        program
            .get_subcommands()
            .filter(|command| !command.is_hide_set()),
    );
    let mut page = format!("{INTRODUCTION}\n| Command | What it does |\n|---|---|\n");
    for command in &commands {
        let about = command.get_about().unwrap_or_default();
        page += &format!("| [`{0}`](#{0}) | {about} |\n", command.get_name());
    }
    // Each group that has a heading, with the first command that has it.
    let mut told = Vec::new();
    for command in commands {
        let name = command.get_name();
        let usage = command
            .clone()
            .bin_name(format!("spvkiln {name}"))
            .render_usage()
            .to_string();
        page += &format!("\n## {name}\n\n`{}`\n", usage.trim_start_matches("Usage: "));
        let mut shared = Vec::new();
        for (heading, table) in groups(command) {
            let Some(heading) = heading else {
                page += &table;
                continue;
            };
            match told.iter().find(|(known, _)| *known == table) {
                Some((_, first)) => {
                    shared.push(format!("- \"{heading}\", as for [`{first}`](#{first})\n"))
                }
                None => {
                    page += &format!("\n### {heading}\n{table}");
                    told.push((table, name));
                }
            }
        }
        if !shared.is_empty() {
            page += &format!(
                "\nIt also takes these groups of flags:\n\n{}",
                shared.concat()
            );
        }
    }
    page
}

/// A table for each heading of the command's help, starting with the arguments that have none.
fn groups(command: &Command) -> Vec<(Option<&str>, String)> {
    let mut groups: Vec<(Option<&str>, String)> = Vec::new();
    for argument in command
        .get_arguments()
        .filter(|argument| !argument.is_hide_set())
    {
        let heading = argument.get_help_heading();
        match groups.iter_mut().find(|(known, _)| *known == heading) {
            Some((_, table)) => *table += &row(argument),
            None => groups.push((
                heading,
                format!("\n| Argument | Meaning |\n|---|---|\n{}", row(argument)),
            )),
        }
    }
    groups.sort_by_key(|(heading, _)| heading.is_some());
    groups
}

fn row(argument: &Arg) -> String {
    let short = argument.get_short().map(|letter| format!("-{letter}"));
    let long = argument.get_long().map(|word| format!("--{word}"));
    let mut form = Vec::from_iter(short.into_iter().chain(long)).join(", ");
    let mut meaning = argument
        .get_help()
        .unwrap_or_default()
        .to_string()
        .replace('*', "\\*");
    if argument.get_action().takes_values() {
        let value = argument.get_value_names().map_or_else(
            || argument.get_id().as_str().to_uppercase(),
            |names| names.join(" "),
        );
        let is_optional = argument
            .get_num_args()
            .is_some_and(|count| count.min_values() == 0);
        form += &if is_optional {
            format!(" [{value}]")
        } else {
            format!(" {value}")
        };
        for default in argument.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    let [form, meaning] = [form.trim(), &meaning].map(|cell| cell.replace('|', "\\|"));
    format!("| `{form}` | {meaning} |\n")
}
