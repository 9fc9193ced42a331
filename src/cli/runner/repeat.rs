//! The command that runs one variant alone, as this run did.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::suite_flags::OnceFlags;
use crate::support::text::quoted;

/// Flags of single commands that are left out, beside the [`OnceFlags`].
const LEFT_OUT: [&str; 4] = ["argument_file", "artifacts", "coverage", "jobs"];

/// The arguments as clap has understood them. It adds no flag of its own.
pub struct Parsed(ArgMatches);

impl FromArgMatches for Parsed {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = matches.clone();
        Ok(())
    }
}

impl Args for Parsed {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

/// A flag and its value, as one word where the value could be taken for a flag.
fn with_value(flag: String, value: &str) -> Vec<String> {
    if value.starts_with('-') {
        vec![format!("{flag}={value}")]
    } else {
        vec![flag, value.to_owned()]
    }
}

impl Parsed {
    pub fn has(&self, id: &str) -> bool {
        self.0.value_source(id) == Some(ValueSource::CommandLine)
    }

    /// From a variant's name to its command. `A` holds the arguments of the command `name`.
    pub fn repeat<A: Args>(&self, name: &str) -> impl Fn(&str) -> String + use<A> {
        let once = OnceFlags::augment_args(Command::new(""));
        let is_left_out = |id: &str| {
            LEFT_OUT.contains(&id) || once.get_arguments().any(|argument| argument.get_id() == id)
        };
        let mut given = Vec::new();
        for argument in A::augment_args(Command::new("")).get_arguments() {
            let id = argument.get_id().as_str();
            if is_left_out(id) || !self.has(id) {
                continue;
            }
            let flag = argument
                .get_long()
                .map(|long| format!("--{long}"))
                .or(argument.get_short().map(|short| format!("-{short}")));
            for (place, value) in self
                .0
                .indices_of(id)
                .into_iter()
                .flatten()
                .zip(self.0.get_raw(id).into_iter().flatten())
            {
                let value = value.to_string_lossy();
                given.push((
                    place,
                    match flag.clone() {
                        Some(flag) if argument.get_action().takes_values() => {
                            with_value(flag, &value)
                        }
                        Some(flag) => vec![flag],
                        None => vec![value.into_owned()],
                    },
                ));
            }
        }
        given.sort();
        let words = Vec::from_iter(given.into_iter().flat_map(|(_, words)| words));
        let start = format!("spvkiln {name} {}", quoted(&words));
        move |variant| {
            format!(
                "{start} {}",
                quoted(&with_value("--filter".into(), variant))
            )
        }
    }
}
