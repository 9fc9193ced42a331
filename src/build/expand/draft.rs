//! A shader's text for each of its variants, before it is known whether the file is only a header.

use std::sync::Arc;

use super::entry_points::{for_each_entry_point, marked_in};
use super::plan::Plan;
use super::render::{Rendered, Renderer, Role, Spent};
use super::unit::Text;
use crate::build::context::BuildContext;
use crate::build::source::{Language, Shader, identifiers};
use crate::build::template::{ExpandError, ExpandFault, Expansion};
use crate::build::variants::{Entry, Variant};
use crate::manifest::SourceDigest;
use crate::spirv::binary::Module;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::digest::Digest;
use crate::support::source_file::{SourceFile, file_name};
use crate::support::workers::Worker;

/// A template with more variants is shared among the workers.
const VARIANTS_FOR_A_WORKER: usize = 64;

pub struct Draft<'a> {
    pub shader: &'a Shader,
    pub entry: Option<&'a Entry>,
    pub prebuilt: Option<Module>,
    pub variants: Vec<(Variant, Arc<Text>)>,
    /// Held back, since they do not count if the shader is only a header.
    pub errors: Option<Vec<Diagnostic>>,
}

impl<'a> Draft<'a> {
    /// One for each shader, in order.
    pub fn of_all(
        shaders: &'a [Shader],
        plan: &'a Plan,
        renderer: &Renderer,
        context: &BuildContext,
    ) -> Vec<Self> {
        let spent = Vec::from_iter(shaders.iter().map(|_| Spent::default()));
        let mut pieces = Vec::new();
        for (shader, spent) in shaders.iter().zip(&spent) {
            let (entry, all) = match plan.of(&shader.path) {
                Some((entry, variants)) => (Some(entry), &variants[..]),
                None => (None, &[][..]),
            };
            let chunks = all.chunks(VARIANTS_FOR_A_WORKER);
            pieces.extend(
                chunks
                    .chain(all.is_empty().then_some(all))
                    .map(|it| (shader, entry, it, spent)),
            );
        }
        context.timeline.begin("expanding", pieces.len());
        let mut drafts = context
            .pool
            .map(&pieces, |worker, &(shader, entry, variants, spent)| {
                let variants =
                    entry.map_or_else(|| vec![Variant::only(&shader.name)], |_| variants.to_vec());
                let draft = Self::new(worker, shader, entry, variants, renderer, spent);
                context.timeline.advance();
                draft
            });
        drafts.dedup_by(|later, first| {
            let is_same = std::ptr::eq(later.shader, first.shader);
            if is_same {
                first.append(later);
            }
            is_same
        });
        drafts
    }

    fn append(&mut self, later: &mut Self) {
        self.variants.append(&mut later.variants);
        if let Some(errors) = later.errors.take() {
            self.errors.get_or_insert_default().extend(errors);
        }
        if self.errors.is_some() {
            self.variants.clear();
        }
    }

    fn new(
        worker: &mut Worker,
        shader: &'a Shader,
        entry: Option<&'a Entry>,
        variants: Vec<Variant>,
        renderer: &Renderer,
        spent: &Spent,
    ) -> Self {
        let mut draft = Self {
            shader,
            entry,
            prebuilt: None,
            variants: Vec::new(),
            errors: None,
        };
        let texts = match shader.language {
            Language::Binary => draft
                .read_prebuilt()
                .map(|text| vec![Some(text); variants.len()])
                .map_err(|error| vec![error.into()]),
            _ => SourceFile::read(&shader.path)
                .map_err(|error| vec![error.into()])
                .and_then(|file| {
                    renderer.render(
                        worker,
                        &file,
                        Role::Shader(shader.language),
                        entry,
                        &variants,
                        spent,
                    )
                }),
        };
        match texts {
            Ok(texts) => {
                draft.variants = variants
                    .into_iter()
                    .zip(texts)
                    .filter_map(|(variant, text): (_, Rendered)| Some((variant, text?)))
                    .flat_map(|(mut variant, text)| {
                        for (name, value) in &text.expansion.computed {
                            variant.assign(name, value.clone());
                        }
                        let each = for_each_entry_point(
                            variant,
                            shader,
                            &text,
                            renderer.entry_point.as_deref(),
                        );
                        each.into_iter().map(move |variant| (variant, text.clone()))
                    })
                    .collect()
            }
            Err(errors) => {
                let how = if shader.named {
                    "; name that file beside the shader"
                } else {
                    ""
                };
                let explained = |ExpandError { report, kind }| {
                    if kind == ExpandFault::UnknownName && entry.is_none() {
                        return report.note(format!(
                            "no variant file has an entry for `{}`{how}",
                            shader.name
                        ));
                    }
                    *report
                };
                draft.errors = Some(errors.into_iter().map(explained).collect());
            }
        }
        draft
    }

    fn read_prebuilt(&mut self) -> Result<Arc<Text>, Diagnostic> {
        let path = &self.shader.path;
        let bytes = crate::support::text::read_bytes(path)?;
        self.prebuilt = Some(
            Module::from_bytes(&bytes)
                .map_err(|error| Diagnostic::new(error.to_string()).at(Location::of(path)))?,
        );
        let source = SourceDigest {
            name: file_name(path),
            sha256: Digest::of(bytes),
        };
        Ok(Arc::new(Text {
            source,
            origin: SourceFile::holding(path, String::new()),
            expansion: Expansion::default(),
        }))
    }

    /// A file with an entry or a `#version` is a shader, whoever includes it.
    pub fn may_be_header(&self) -> bool {
        self.entry.is_none()
            && self.variants.iter().all(|(_, text)| {
                text.expansion.has_added_version || text.expansion.scan.version_line.is_none()
            })
    }

    /// Whether it is assembly for `VK_ARM_data_graph`, which has entry points of another kind.
    pub fn is_data_graph(&self) -> bool {
        let has = |word| {
            self.variants
                .iter()
                .any(|(_, text)| identifiers(&text.expansion.text).any(|found| found == word))
        };
        self.shader.language == Language::Assembly
            && has("OpGraphEntryPointARM")
            && !has("OpEntryPoint")
    }

    pub fn marks_entry_points(&self) -> bool {
        self.variants
            .iter()
            .any(|(_, text)| !marked_in(self.shader, text).is_empty())
    }

    /// The line of the variant file that gives `variant` its value for `key`.
    pub fn place_of_key(&self, variant: &Variant, key: &str) -> Location {
        let shared = self
            .entry
            .filter(|entry| !entry.is_set_by_item(variant, key));
        shared
            .and_then(|entry| entry.place_of_key(key))
            .unwrap_or_else(|| self.place_of(variant))
    }

    pub fn place_of(&self, variant: &Variant) -> Location {
        self.entry.map_or_else(
            || Location::of(&self.shader.path),
            |entry| entry.file.line(variant.line),
        )
    }
}
