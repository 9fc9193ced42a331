//! Puts a fault in words.

use super::fault::{Cause, Fault, Miss, Race, Rivals};
use crate::devices::simulator::machine::{Position, Use};
use crate::devices::simulator::number::{Float, FloatOp};
use crate::devices::simulator::program::{Name, Program, Site};
use crate::manifest::target::Stage;

fn triple<T: std::fmt::Display>([x, y, z]: [T; 3]) -> String {
    format!("({x}, {y}, {z})")
}

fn done(writes: bool) -> &'static str {
    if writes { "written" } else { "read" }
}

fn float_type(format: Float) -> String {
    format!("a {}-bit float", format.bits())
}

fn function(op: FloatOp) -> String {
    match op {
        FloatOp::Div => "a division by zero".into(),
        _ => format!("`{}`", format!("{op:?}").to_lowercase()),
    }
}

struct Speaker<'a> {
    program: &'a Program,
    stage: Stage,
}

impl Speaker<'_> {
    /// An optimised module has no names, and the front end makes up these two.
    fn name(&self, name: Name) -> Option<&str> {
        Some(self.program.name(name)).filter(|name| !["", "param", "indexable"].contains(name))
    }

    fn place(&self, name: Name, position: Position) -> String {
        match (self.name(name), position) {
            (Some(name), Position::Element(index)) => format!("`{name}[{index}]`"),
            (Some(name), Position::Byte(_)) => format!("`{name}`"),
            (Some(name), Position::Texel(texel)) => format!("texel {} of `{name}`", triple(texel)),
            (Some(name), Position::Level(level)) => format!("level {level} of `{name}`"),
            (None, Position::Element(index)) => format!("element {index} of an array"),
            (None, Position::Byte(byte)) => format!("byte {byte} of a variable"),
            (None, Position::Texel(texel)) => format!("texel {} of an image", triple(texel)),
            (None, Position::Level(level)) => format!("level {level} of an image"),
        }
    }

    fn who(&self, lane: usize, is_collective: bool, group: Option<[u32; 3]>) -> String {
        let one = match self.stage {
            Stage::Vertex => {
                return format!("vertex {}", group.unwrap_or_default()[0] as usize + lane);
            }
            Stage::Fragment => return "a fragment".into(),
            _ if is_collective => {
                format!("subgroup {}", lane / self.program.subgroup_size as usize)
            }
            _ => format!("invocation {}", triple(self.program.local_id(lane))),
        };
        group.map_or(one.clone(), |group| {
            format!("{one} of workgroup {}", triple(group))
        })
    }

    fn race(&self, fault: &Fault, race: Race) -> (String, Vec<(Site, String)>) {
        let is_between_groups = race.rivals == Rivals::OfTwoGroups;
        let (other, between) = if is_between_groups {
            ("workgroup", "and nothing orders workgroups")
        } else {
            ("invocation", "with no barrier between")
        };
        let names_groups = is_between_groups || self.stage != Stage::Compute;
        let now = self.who(
            fault.at.lane,
            race.is_collective,
            names_groups.then_some(fault.group),
        );
        let then = self.who(
            race.earlier.lane,
            race.earlier_is_collective,
            names_groups.then_some(race.earlier_group),
        );
        let message = format!(
            "{} is {} while another {other} {} {}",
            self.place(race.name, race.position),
            done(race.writes),
            if race.earlier_writes {
                "writes"
            } else {
                "reads"
            },
            if race.agrees {
                "the same value to it"
            } else {
                "it"
            }
        );
        let labels = vec![
            (
                fault.at.site,
                format!("{} by {now}, {between}", done(race.writes)),
            ),
            (
                race.earlier.site,
                format!("{} by {then}", done(race.earlier_writes)),
            ),
        ];
        (message, labels)
    }

    fn message(&self, cause: Cause) -> String {
        let missed = |miss: Miss, side: &str| {
            let place = self.place(miss.name, miss.position);
            match miss.position {
                Position::Texel(_) | Position::Level(_) => {
                    format!("{place} is {}, outside the image", done(miss.writes))
                }
                _ => format!("{place} is {}, {side}", done(miss.writes)),
            }
        };
        match cause {
            Cause::Race(_) => String::new(),
            Cause::DivergentBarrier {
                arrived,
                invocations,
                ..
            } => format!("only {arrived} of {invocations} invocations reach this barrier"),
            Cause::FixedIndex {
                name,
                index,
                length,
            } => match self.name(name) {
                Some(name) => {
                    format!("index {index} is outside `{name}`, whose length is {length}")
                }
                None => format!("index {index} is outside a length of {length}"),
            },
            Cause::BeforeResource(miss) => missed(miss, "before the start of its memory"),
            Cause::PastResource(miss) => missed(miss, "past the end of its memory"),
            Cause::Unset(name) => match self.name(name) {
                Some(name) => format!("`{name}` is read before it is set"),
                None => "a value is read before it is set".into(),
            },
            Cause::DivisionByZero { overflows: false } => "an integer is divided by zero".into(),
            Cause::DivisionByZero { overflows: true } => {
                "the lowest integer is divided by -1".into()
            }
            Cause::OverlongShift { amount, bits } => {
                format!("a shift or a bit field reaches bit {amount} of a {bits}-bit integer")
            }
            Cause::Overflow(format) => format!("a result is too large for {}", float_type(format)),
            Cause::Pole { op, led_to_nan } => {
                let then = if led_to_nan {
                    ", which becomes NaN"
                } else {
                    ""
                };
                format!("{} gives an infinity{then}", function(op))
            }
            Cause::ZeroByZero => "zero is divided by zero, which gives NaN".into(),
            Cause::Domain(op) => format!(
                "{} is given a value outside its domain, and gives NaN",
                function(op)
            ),
            Cause::AbsentLane(lane) => format!(
                "lane {} is needed, but is not active in a subgroup of {}",
                lane as i32, self.program.subgroup_size
            ),
            Cause::EndlessLoop { turns } => format!("this loop has not ended after {turns} turns"),
        }
    }
}

#[derive(Clone)]
pub struct Words {
    pub message: String,
    /// The fault's own instruction, then the other one that it involves.
    pub labels: Vec<(Site, String)>,
    /// The word of the source that it is about, if there is one.
    pub subject: String,
}

impl Fault {
    pub fn words(&self, program: &Program, stage: Stage) -> Words {
        let name = match self.cause {
            Cause::FixedIndex { name, .. } | Cause::Unset(name) => Some(name),
            Cause::BeforeResource(miss) | Cause::PastResource(miss) => Some(miss.name),
            other => other.race().map(|race| race.name),
        };
        let (message, labels) = self.message_and_labels(&Speaker { program, stage });
        let subject = name
            .map(|name| program.name(name).to_owned())
            .unwrap_or_default();
        Words {
            message,
            labels,
            subject,
        }
    }

    fn message_and_labels(&self, speaker: &Speaker) -> (String, Vec<(Site, String)>) {
        if let Some(race) = self.cause.race() {
            return speaker.race(self, race);
        }
        let who = |lane| speaker.who(lane, false, Some(self.group));
        let own = match self.cause {
            Cause::DivergentBarrier { absent, .. } => format!("{} does not come here", who(absent)),
            _ => format!("in {}", who(self.at.lane)),
        };
        let consequence = self.consequence.map(|(how, site)| {
            let label = match how {
                Use::Branch => "the value decides this branch",
                Use::Index => "the value is an index here",
                Use::Output => "the value reaches an output here",
                Use::Destination => "the value says where this writes",
            };
            (site, label.to_owned())
        });
        (
            speaker.message(self.cause),
            [(self.at.site, own)]
                .into_iter()
                .chain(consequence)
                .collect(),
        )
    }
}
