//! Puts a template's expanded variants, their headers and their options together as a unit.

use std::sync::Arc;

use super::choices::Choices;
use super::draft::Draft;
use super::headers::Headers;
use super::render::{Renderer, Role};
use super::{Fit, Settings, Unit};
use crate::build::context::BuildContext;
use crate::build::template::Preamble;
use crate::manifest::target::TargetEnv;
use crate::manifest::{SourceDigest, Template};
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::digest::Digest;

pub struct Assembler<'a> {
    settings: &'a Settings,
    headers: &'a Headers,
    context: &'a BuildContext<'a>,
    preludes: Vec<SourceDigest>,
    preamble: Preamble,
    fit: Option<Arc<Fit>>,
    profile_digest: Option<Digest>,
}

impl<'a> Assembler<'a> {
    pub fn new(
        settings: &'a Settings,
        renderer: &Renderer,
        headers: &'a Headers,
        context: &'a BuildContext,
    ) -> Self {
        let preludes = renderer.preludes.iter().map(|file| SourceDigest {
            name: file.name.clone(),
            sha256: Digest::of(&file.text),
        });
        let profile_digest = settings
            .fit
            .as_ref()
            .map(|fit| Digest::of_value(&fit.profile));
        Self {
            settings,
            headers,
            context,
            preludes: preludes.collect(),
            preamble: renderer.preamble.clone(),
            fit: settings.fit.clone().map(Arc::new),
            profile_digest,
        }
    }

    fn choices(&self, draft: &Draft) -> Choices<'_> {
        let define_parameters = draft.entry.is_some_and(|entry| entry.define_parameters);
        Choices {
            settings: self.settings,
            preamble: Role::Shader(draft.shader.language)
                .has_preprocessor()
                .then_some(&self.preamble),
            profile_digest: self.profile_digest,
            language: draft.shader.language,
            stage: draft.shader.stage,
            define_parameters,
            least_target: draft
                .prebuilt
                .as_ref()
                .map(|module| TargetEnv::oldest_for(module.version())),
        }
    }

    /// A file that a search came upon is passed over with a warning if its language has no declared compiler, or if it
    /// is no shader.
    pub fn is_wanted(&self, draft: &Draft) -> bool {
        let asked_for = draft.shader.named
            || draft.entry.is_some()
            || self.settings.env.contains_key("COMPILER");
        let graph = || {
            draft
                .is_data_graph()
                .then(|| Diagnostic::new("this is a data graph, and spvkiln builds only shaders"))
        };
        let obstacle = self.choices(draft).compiler(None).err().or_else(graph);
        let Some(mut warning) = obstacle.filter(|_| !asked_for) else {
            return true;
        };
        warning.message = format!("left out: {}", warning.message);
        self.context
            .warn(warning.at(Location::of(&draft.shader.path)));
        false
    }

    pub fn unit(&self, draft: Draft) -> Result<Unit, Vec<Diagnostic>> {
        if let Some(errors) = draft.errors {
            return Err(errors);
        }
        let (choices, mut variants, mut errors) = (self.choices(&draft), Vec::new(), Vec::new());
        for (place, (variant, text)) in draft.variants.iter().enumerate() {
            match choices.variant(variant, text, place, &|key| {
                draft.place_of_key(variant, key)
            }) {
                Ok(variant) => variants.push(variant),
                Err(error) => errors.push(error.in_variant(variant.label())),
            }
            for message in &text.expansion.printed {
                self.context.warn(
                    Diagnostic::new(format!("the template printed: {message}"))
                        .at(text.location(0))
                        .in_variant(&variant.name),
                );
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let axes = draft
            .entry
            .map(|entry| entry.axes(draft.variants.iter().map(|(variant, _)| variant)))
            .unwrap_or_default();
        Ok(Unit {
            path: draft.shader.path.clone(),
            template: Template {
                name: draft.shader.name.clone(),
                axes,
            },
            language: draft.shader.language,
            prebuilt: draft.prebuilt,
            texts: self.headers.with_headers(
                &draft.shader.path,
                draft.variants.into_iter().map(|(_, text)| text).collect(),
            )?,
            variants,
            preludes: self.preludes.clone(),
            fit: self.fit.clone(),
        })
    }
}
