//! The names by which a case may call a variant's resources, their members and its constants.

use super::case::{Case, Entry, Located, Source, Values};
use crate::dispatch::data::Shape;
use crate::manifest::{EntryPoint, SpecConstant, Variant};
use crate::scenarios::plan::Plan;
use crate::support::diagnostic::Diagnostic;

/// A resource or the push constants, or a member of either.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    /// `None` for the push constants.
    pub resource: Option<usize>,
    pub offset: usize,
    pub shape: Shape,
    /// Whether this is a member's name without its block's, which a block's own name outweighs.
    bare: bool,
}

/// With whether they are an OpenCL kernel's, whose arguments go by name wherever clspv has put them.
pub struct Names(Vec<Named>, bool);

fn unknown<'a>(kind: &str, entry: &Entry, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    let mut known: Vec<&str> = known.filter(|name| !name.is_empty()).collect();
    known.sort_unstable();
    known.dedup();
    let error =
        Diagnostic::new(format!("there is no {kind} `{}`", entry.name)).at(entry.location.clone());
    let error = error.suggest(&entry.name, known.iter().copied());
    known.retain(|name| !name.contains('.') && !name.starts_with("__"));
    error.note(if known.is_empty() {
        "it has none".into()
    } else {
        format!("it has {}", known.join(", "))
    })
}

impl Names {
    pub fn of(plan: &Plan) -> Self {
        let mut names = Self(Vec::new(), plan.job.runtime.opencl.is_some());
        names.0.push(Named {
            name: String::new(),
            resource: None,
            offset: 0,
            shape: plan.push.clone(),
            bare: false,
        });
        names.add_members(None, "", 0, &plan.push, false);
        for (index, part) in plan.parts.iter().enumerate() {
            for (name, shape) in part.views.iter().filter(|(name, _)| !name.is_empty()) {
                names.0.push(Named {
                    name: name.clone(),
                    resource: Some(index),
                    offset: 0,
                    shape: shape.clone(),
                    bare: false,
                });
                names.add_members(Some(index), &format!("{name}."), 0, shape, false);
                names.add_members(Some(index), "", 0, shape, true);
            }
        }
        names
    }

    fn add_members(
        &mut self,
        resource: Option<usize>,
        prefix: &str,
        start: usize,
        shape: &Shape,
        bare: bool,
    ) {
        let Shape::Struct(fields) = shape else { return };
        for field in fields.iter().filter(|field| !field.name.is_empty()) {
            let (name, offset) = (format!("{prefix}{}", field.name), start + field.offset);
            self.add_members(resource, &format!("{name}."), offset, &field.shape, bare);
            self.0.push(Named {
                name,
                resource,
                offset,
                shape: field.shape.clone(),
                bare,
            });
        }
    }

    /// Everything that `name` could mean, best first.
    pub fn meanings(&self, name: &str) -> Vec<&Named> {
        let mut found: Vec<&Named> = self.0.iter().filter(|named| named.name == name).collect();
        found.sort_by_key(|named| named.bare);
        found
    }

    /// The index of the resource that has this name.
    pub fn resource(
        &self,
        Located { value, location }: &Located<String>,
    ) -> Result<usize, Diagnostic> {
        let values = Values {
            source: Source::List(Vec::new()),
            count: None,
        };
        let entry = Entry {
            name: value.clone(),
            values,
            source_key: None,
            location: location.clone(),
        };
        self.find(&entry, false)?.resource.ok_or_else(|| {
            Diagnostic::new(format!("`{value}` is no resource")).at(location.clone())
        })
    }

    /// What an entry under `push` (or under any other key, if not `push`) names.
    pub fn find(&self, entry: &Entry, push: bool) -> Result<&Named, Diagnostic> {
        let fits = |named: &&Named| self.1 || named.resource.is_none() == push;
        let found: Vec<&Named> = self
            .meanings(&entry.name)
            .into_iter()
            .filter(fits)
            .collect();
        let Some(&best) = found.first() else {
            let known = self.0.iter().filter(fits).map(|named| named.name.as_str());
            return Err(unknown(
                if push { "push constant" } else { "resource" },
                entry,
                known,
            ));
        };
        if found
            .iter()
            .any(|other| other.bare == best.bare && other.resource != best.resource)
        {
            let message = format!("`{}` is in more than one block", entry.name);
            return Err(Diagnostic::new(message)
                .at(entry.location.clone())
                .note("write it as INSTANCE.MEMBER"));
        }
        if let Some(member) = entry.source_key.map(|key| format!("{}.{key}", entry.name))
            && !self.meanings(&member).is_empty()
        {
            let error = Diagnostic::new(format!(
                "this could set the member `{member}`, or give values to all of `{}`",
                entry.name
            ));
            return Err(error
                .at(entry.location.clone())
                .note(format!("write the member as `{member}: ...`")));
        }
        Ok(best)
    }
}

pub fn spec_constant<'a>(
    variant: &'a Variant,
    entry: &Entry,
) -> Result<&'a SpecConstant, Diagnostic> {
    let constants = &variant.interface.spec_constants;
    let found = constants
        .iter()
        .find(|constant| constant.is_called(&entry.name));
    found.ok_or_else(|| {
        unknown(
            "specialisation constant",
            entry,
            constants.iter().map(|constant| constant.name.as_str()),
        )
    })
}

pub fn entry_point<'a>(variant: &'a Variant, case: &Case) -> Result<&'a EntryPoint, Diagnostic> {
    let entries = &variant.interface.entry_points;
    let found = match (&case.entry, entries.as_slice()) {
        (None, [only]) => Some(only),
        (None, _) => None,
        (Some(name), _) => entries.iter().find(|entry| entry.name == name.value),
    };
    found.ok_or_else(|| {
        let names: Vec<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
        let location = case
            .entry
            .as_ref()
            .map_or(&case.location, |name| &name.location);
        Diagnostic::new(format!(
            "`entry` must name one of the entry points {}",
            names.join(", ")
        ))
        .at(location.clone())
    })
}
