//! Gathers the stages of each program, and checks that they fit together.

mod member;
mod resources;
mod variables;

use std::collections::BTreeMap;

use self::member::Member;
use crate::build::compile::{Membership, NARROWING};
use crate::manifest::target::Stage::{self, *};
use crate::manifest::{LeftOut, Manifest, Program};
use crate::spirv::needs::add_feature;
use crate::support::diagnostic::{Diagnostic, Failure, Result};

/// A program of which a profile has left out a stage is left out too.
pub fn add(manifest: &mut Manifest, memberships: &[Membership]) -> Result<()> {
    let mut named = BTreeMap::<&str, Vec<&Membership>>::new();
    for membership in memberships {
        for name in &membership.programs.items {
            named.entry(name).or_default().push(membership);
        }
    }
    let (mut errors, mut narrowing) = (Vec::new(), Vec::new());
    for (&name, memberships) in &named {
        let members = memberships.iter().map(|&membership| {
            Some(Member {
                variant: manifest.find(&membership.variant)?,
                membership,
            })
        });
        let Some(mut members) = members.collect::<Option<Vec<_>>>() else {
            manifest.left_out.push(LeftOut {
                name: name.to_owned(),
                reasons: vec!["all of its stages".into()],
                variant: None,
            });
            continue;
        };
        members.sort_by_key(|member| member.variant.place_in_program());
        members.dedup_by_key(|member| &member.variant.name);
        if let Err(cause) = check_stages(name, &members, manifest) {
            let others = named
                .keys()
                .copied()
                .filter(|other| *other != name && members.len() == 1);
            let error =
                Diagnostic::new(format!("the program `{name}` {cause}")).suggest(name, others);
            errors.push(
                members
                    .iter()
                    .take(4)
                    .fold(error, |error, member| error.at(member.declared())),
            );
            continue;
        }
        let mut found = resources::disagreements(&members);
        for pair in members
            .windows(2)
            .filter(|pair| Stage::DRAWING.contains(&pair[0].variant.stage))
        {
            let meeting = variables::meet(&pair[0], &pair[1]);
            found.extend(meeting.errors);
            narrowing.extend(meeting.narrows.then(|| pair[1].variant.name.clone()));
        }
        errors.extend(found.into_iter().map(|error| error.in_variant(name)));
        let program = Program::new(
            name,
            &Vec::from_iter(members.iter().map(|member| member.variant)),
        );
        manifest.programs.push(program);
    }
    for variant in manifest
        .variants
        .iter_mut()
        .filter(|variant| narrowing.contains(&variant.name))
    {
        add_feature(&mut variant.needs, NARROWING, variant.target_env);
    }
    manifest.left_out.sort_by(|a, b| a.name.cmp(&b.name));
    Failure::check(errors)
}

/// An error completes "the program ...".
fn check_stages(name: &str, members: &[Member], manifest: &Manifest) -> Result<(), String> {
    let stages = Vec::from_iter(members.iter().map(|member| member.variant.stage));
    let has = |stage| stages.contains(&stage);
    let drawing = stages
        .iter()
        .filter(|stage| Stage::DRAWING.contains(stage))
        .count();
    let twice = stages
        .windows(2)
        .find(|pair| pair[0] == pair[1] && drawing > 0);
    let takes_vertices = Stage::DRAWING[..4].iter().any(|&stage| has(stage));
    Err(if manifest.find(name).is_some() {
        "has the name of a variant".into()
    } else if let [only] = stages[..] {
        format!("has only a {only} stage; its others must be in the same build")
    } else if let Some(pair) = twice {
        format!(
            "has more than one {} stage; give each of those variants its own `program`, under `shader_variants` or `computed`",
            pair[0]
        )
    } else if has(Compute)
        || (1..stages.len()).contains(&drawing)
        || (takes_vertices && (has(Task) || has(Mesh)))
    {
        "has stages that no pipeline can hold together".into()
    } else if has(TessellationControl) != has(TessellationEvaluation) {
        "has only one of the two tessellation stages".into()
    } else if drawing > 0 && !has(Vertex) && !has(Mesh) {
        "has neither a vertex nor a mesh stage".into()
    } else {
        return Ok(());
    })
}
