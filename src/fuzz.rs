//! Fuzz targets for the parsers: seeded mutations of good input must never panic. The tests run a few
//! hundred of each; `scripts/fuzz` runs one for as long as it is told.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::matrix::{Parameters, read_entries};
use crate::source::{Scan, SourceFile};
use crate::spirv::{self, Index, Module};
use crate::target::TargetEnv;
use crate::template::{Expander, Job};

const PIECES: &str = "${|}|$|$if |$else:|:|\n|\n  |\t|\\|\\\n|\"|'|'''|#|/*|*/|//|%|%=|(|)|[|]|{|é|\u{feff}|\r|&a |*a|<<: |- |!!|? |---\n|0x|-1|99999999999999999999|\
    {{|{%|%}|#include |<|null|RANGE| * TILE_SIZE = (| * REGISTER_FOR = (";

fn mutate(seed: u64, good: &[u8], whole_words: bool) -> Vec<u8> {
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), good.to_vec());
    let pieces: Vec<&str> = PIECES.split('|').collect();
    for _ in 0..random.usize(1..6) {
        let (at, from) = (random.usize(..=bytes.len()), random.usize(..good.len()));
        let (end, copied) = (
            (at + random.usize(..24)).min(bytes.len()),
            &good[from..(from + random.usize(..60)).min(good.len())],
        );
        match random.u8(..4) {
            _ if whole_words => {
                let word =
                    [random.u32(..60), random.u32(..), u32::MAX, random.u32(1..6) << 16 | random.u32(..90)]
                        [random.usize(..4)];
                bytes[from / 4 * 4..][..4].copy_from_slice(&word.to_le_bytes());
            }
            0 => drop(bytes.drain(at..end)),
            1 => drop(bytes.splice(at..at, copied.iter().copied())),
            2 => bytes.insert(at, random.u8(..)),
            _ => drop(bytes.splice(at..at, pieces[random.usize(..pieces.len())].bytes())),
        }
    }
    bytes
}

/// `target` says whether it accepted the input. Both answers must come up, or the mutations test nothing.
fn fuzz(good: &[u8], whole_words: bool, target: impl Fn(&[u8]) -> bool) {
    let number = |name: &str| std::env::var(name).map_or(0, |text| text.parse::<u64>().unwrap());
    let (first, end) = (number("FUZZ_SEED"), Instant::now() + Duration::from_secs(number("FUZZ_SECONDS")));
    let mut outcomes = [0u64; 2];
    for seed in (first..).take_while(|seed| seed - first < 600 || Instant::now() < end) {
        let input = mutate(seed, good, whole_words);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| target(&input)));
        outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}: {}", input.escape_ascii())))] +=
            1;
    }
    println!("{} refused, {} accepted", outcomes[0], outcomes[1]);
    assert!(outcomes[0] > 0 && outcomes[1] > 0);
}

fn file(name: &str, bytes: &[u8]) -> Option<std::sync::Arc<SourceFile>> {
    crate::text::decode(bytes).ok().map(|text| SourceFile::holding(Path::new(name), text))
}

const TEMPLATE: &str = "#version 450\n#include \"a.h\" // é\n$x = '%d' % (7 % 4)\n/*\n * TILE_SIZE = (${x}, 1, 1)\n * REGISTER_FOR = ('a', ['b'])\n */\n\
    $for i in range(2):\n  $if i:\n    a ${ {1: f'{i % 2}'}[i] } \\\n\n  $else:\n    ${texel_type('half')}\n";

#[test]
fn text_is_decoded_or_refused() {
    let wide: Vec<u8> = TEMPLATE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fuzz(&wide, false, |bytes| {
        crate::text::decode(bytes).inspect(|text| assert!(!text.contains(['\r', '\0']))).is_ok()
    });
}

#[test]
fn variants_are_read_or_refused() {
    fuzz(include_bytes!("../examples/kernels/kernels.yaml"), false, |bytes| {
        let Some(file) = file("v.yaml", bytes) else { return false };
        let entries = read_entries(&file, true, &|_| true).map_err(|error| error.render("error"));
        entries.is_ok_and(|found| {
            found.entries.iter().all(|entry| entry.count() > 10_000 || entry.variants().is_ok())
        })
    });
}

#[test]
fn template_is_expanded_or_refused() {
    let tera = "a {# b #}\n{% for i in range(end=2) -%}\n  é{{ i }}\n{%- endfor %}\n";
    for (name, good) in [("t.glsl", TEMPLATE), ("t.glsl.tera", tera)] {
        fuzz(good.as_bytes(), false, |bytes| {
            let Some(template) = file(name, bytes) else { return false };
            let (parameters, macros) = (Parameters::new(), Parameters::from([("M".into(), "1".into())]));
            let job = Job {
                template,
                preludes: Vec::new().into(),
                parameters,
                macros,
                preamble: Default::default(),
                replace_u16vecn: false,
                subgroup_size: None,
                is_condition: false,
            };
            let expansion = Expander::default().expand(&job).map_err(|error| error.render("error"));
            expansion
                .inspect(|expansion| assert_eq!(expansion.lines.len(), expansion.text.lines().count()))
                .is_ok()
        });
    }
}

#[test]
fn scan_and_metadata_read_any_text() {
    fuzz(TEMPLATE.replace("${x}", "2").as_bytes(), false, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        Scan::of(&text).includes == ["a.h"] && crate::template::metadata(&text).is_ok()
    });
}

#[test]
fn module_is_reflected_or_refused() {
    let text = "#version 450\n#extension GL_EXT_shader_16bit_storage : require\nlayout(local_size_x_id = 0) in;\nlayout(constant_id = 1) const int n = 2;\n\
        struct S { mat2 m[2]; float16_t h; };\nlayout(binding = 0) buffer B { S s[]; };\nlayout(binding = 1) uniform sampler2D t[2];\nshared uint w[n * 2];\n\
        void main() { switch (n) { case 1: atomicAdd(w[0], 1u); } s[0].h = float16_t(texture(t[1], s[1].m[0][0]).x); }\n";
    let options = shaderc::CompileOptions::new().unwrap();
    let good = shaderc::Compiler::new()
        .unwrap()
        .compile_into_spirv(text, shaderc::ShaderKind::Compute, "t", "main", Some(&options))
        .unwrap();
    let original = Module::from_bytes(good.as_binary_u8()).unwrap();
    fuzz(good.as_binary_u8(), true, |bytes| {
        let Ok(mut module) = Module::from_bytes(bytes) else { return false };
        assert_eq!(module.to_bytes(), bytes);
        crate::inspect::diff_modules(("a", &original), ("b", &module));
        spirv::declare_missing(&mut module);
        let index = Index::new(&module);
        spirv::needs(&index, TargetEnv::Vulkan1_1);
        spirv::reflect(&index).is_ok()
    });
}

#[test]
fn profile_is_read_or_refused() {
    let good = r#"{"capabilities": {"a": {"properties": {"P": {"limits": {"maxComputeWorkGroupSize": [256, 256, 64]}, "supportedStages": ["VK_SHADER_STAGE_ALL"]}}},
        "b": {"features": {"F": {"shaderInt16": true}}}}, "profiles": {"p": {"api-version": "1.1.0", "profiles": ["p"], "capabilities": ["a", ["a", "b"]]}}}"#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("profile.json");
    fuzz(good.as_bytes(), false, |bytes| {
        std::fs::write(&path, bytes).unwrap();
        crate::profile::Profile::load(path.to_str().unwrap()).map_err(|error| error.render("error")).is_ok()
    });
}

#[test]
fn cases_are_read_or_refused() {
    fuzz(include_bytes!("../examples/kernels/kernels.test.yaml"), false, |bytes| {
        let Some(file) = file("c.test.yaml", bytes) else { return false };
        crate::runner::cases_in(&file).map_err(|error| error.render("error")).is_ok()
    });
}

#[test]
fn printf_formats_are_followed_or_refused() {
    let buffer: Vec<u8> =
        [6, 0, 7, 0x3fc0_0000, u32::MAX, 1, 2].into_iter().flat_map(u32::to_le_bytes).collect();
    fuzz(b"a %-+5d, %10.3f%% %#x %v2hlu\n", false, |bytes| {
        let text = String::from_utf8_lossy(bytes).into_owned();
        let string = crate::manifest::PrintfString { id: 0, text, argument_sizes: vec![4, 4, 4, 8] };
        crate::runner::decode_printf(&buffer, &[string]).is_ok()
    });
}
