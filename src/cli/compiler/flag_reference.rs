//! Writes `docs/reference/flags.md` from the definitions of both programs' command lines.

use std::collections::{BTreeMap, BTreeSet, HashMap};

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
    let mut told = Told::new();
    for command in commands {
        let name = command.get_name();
        let usage = command
            .clone()
            .bin_name(format!("spvkiln {name}"))
            .render_usage()
            .to_string();
        page += &format!("\n## {name}\n\n`{}`\n", usage.trim_start_matches("Usage: "));
        page += &arguments(command, &mut told);
    }
    page
}

/// The row of each flag that has been described, with the first command that has it.
type Told<'a> = HashMap<String, &'a str>;

/// Gives a table for each heading of the command's help, and only names the flags that an earlier command has.
fn arguments<'a>(command: &'a Command, told: &mut Told<'a>) -> String {
    let mut tables = vec![(None, String::new())];
    let mut shared = BTreeMap::<_, BTreeSet<_>>::new();
    for argument in command.get_arguments().filter(|it| !it.is_hide_set()) {
        let row = row(argument);
        let heading = argument.get_help_heading();
        let group = heading.map(|group| format!("\"{group}\""));
        let flag = argument.get_long().map(|flag| format!("`--{flag}`"));
        match group.or(flag).zip(told.get(&row)) {
            Some((name, &first)) => {
                shared.entry(first).or_default().insert(name);
            }
            None => {
                match tables.iter_mut().find(|(known, _)| *known == heading) {
                    Some((_, rows)) => *rows += &row,
                    None => tables.push((heading, row.clone())),
                }
                told.insert(row, command.get_name());
            }
        }
    }
    let mut text = String::new();
    for (heading, rows) in tables.iter().filter(|(_, rows)| !rows.is_empty()) {
        text.extend(heading.map(|heading| format!("\n### {heading}\n")));
        text += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
    }
    for (first, names) in shared {
        let names = Vec::from_iter(names).join(", ");
        text += &format!("\nIt shares these with [`{first}`](#{first}): {names}.\n");
    }
    text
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
