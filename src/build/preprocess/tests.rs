//! Holds the preprocessor and the pruning to glslang itself.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::lexer::lex;
use super::reader::Reader;
use super::symbols::{Kind, Symbols};
use super::{Preprocessor, Pruned};
use crate::build::source::{Language, Scan, walk};
use crate::build::toolchain::glsl::FrontEnd;
use crate::build::toolchain::{CompilerInput, InputFile};
use crate::manifest::target::{DebugInfo, Stage, TargetEnv};
use crate::support::digest::Digest;
use crate::support::text;

/// Every include means `header`.
fn input(stage: Stage, shader: &str, header: &str) -> CompilerInput<'static> {
    let file = |name: &str, text: &str| InputFile {
        name: name.into(),
        text: text.to_owned().into(),
        includes: Scan::of(text)
            .includes
            .into_iter()
            .map(|name| (name, Some(1)))
            .collect(),
    };
    CompilerInput {
        language: Language::Glsl,
        stage: Some(stage),
        target: TargetEnv::Vulkan1_3,
        debug: DebugInfo::None,
        files: vec![file("shader", shader), file("header", header)],
        prebuilt: None,
        compiler: None,
        entry_point: "main".into(),
        macros: Vec::new(),
    }
}

fn digests(input: &CompilerInput) -> Vec<Digest> {
    input
        .files
        .iter()
        .map(|file| Digest::of(file.text.as_bytes()))
        .collect()
}

fn pruned(input: &CompilerInput) -> Option<Pruned> {
    Preprocessor::default().prune(input, &digests(input)).ok()
}

fn compute(code: &str) -> CompilerInput<'static> {
    input(Stage::Compute, &format!("#version 450\n{code}\n"), "")
}

/// Does as a build does, and holds the result to what glslang makes of the whole text.
#[derive(Default)]
struct Comparison {
    front_end: FrontEnd,
    preprocessor: Preprocessor,
    passed: HashSet<Digest>,
}

impl Comparison {
    fn clean_module(&mut self, input: &CompilerInput) -> Option<Vec<u8>> {
        let (module, warnings) = self.front_end.compile(input).ok()?;
        warnings.is_empty().then(|| module.to_bytes())
    }

    /// `None` if a build would need the whole text. Panics if it would miss a message, or get another module.
    fn short_way(&mut self, input: &CompilerInput) -> Option<Pruned> {
        let pruned = self.preprocessor.prune(input, &digests(input)).ok()?;
        let module = self.clean_module(&input.with_code(pruned.used_code()))?;
        if let Some(code) = pruned.unused_code(|key| self.passed.contains(key)) {
            self.clean_module(&input.with_code(code))?;
        }
        self.passed.extend(pruned.unused_keys());
        let whole = self.front_end.compile(input);
        let text = &input.files[0].text;
        let (expected, warnings) = whole.unwrap_or_else(|error| panic!("{}\n{text}", error.cause));
        assert!(warnings.is_empty(), "{}\n{text}", warnings[0].cause);
        assert!(expected.to_bytes() == module, "another module:\n{text}");
        Some(pruned)
    }
}

fn takes_the_short_way(input: &CompilerInput) -> bool {
    Comparison::default().short_way(input).is_some()
}

fn seeds(count: u64) -> Range<u64> {
    let given = std::env::var("SPVKILN_SEEDS").unwrap_or(format!("0..{count}"));
    let (start, end) = given.split_once("..").unwrap();
    start.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn only_the_code_that_is_used_is_left() {
    let header = "#ifndef H\n#define H\nstruct Idle { int a; };\nstruct Pair { T a, b; };\n\
        T sum(Pair p) { return p.a + p.b; }\nint idle(Idle i) { return i.a; }\n#endif\n";
    let shader = "#version 450 // new\n#define T float\n#include \"h\"\n#include <h>\n\
        #define CAT(a, b) a ## b\nshared T x;\nvoid main() { x = CAT(s, um)(Pair(1, \\\n 2)); }";
    let input = input(Stage::Compute, shader, header);
    assert_eq!(
        pruned(&input).unwrap().used_code(),
        "#version 450\n\nstruct Pair{float a,b;};\nfloat sum(Pair p){return p . a + p . b;}\nshared float x;\n\
         void main(){x = sum(Pair(1,2));}\n"
    );
    assert!(takes_the_short_way(&input));
}

#[test]
fn no_error_or_warning_is_hidden() {
    for code in [
        "void f() { g(); }",
        "int f() { return f(); }",
        "void f() {} void f() {}",
        "void f() {} int f;",
        "struct S { int a; }; struct S { int b; };",
        "struct S { Missing a; };",
        "const int N = 2; void f() { int a[N]; a[2] = 0; }",
        "uint f() { return gl_WorkGroupSize.x; } layout(local_size_x = 4) in;",
        "void f() { x = 1; } shared int x;",
        "void f() { float16_t h; }\n#extension GL_EXT_shader_explicit_arithmetic_types : enable",
        "#define UNUSED 1.0hf",
        "#define DROP(a)\nDROP(1ul)",
        "#define A 1\n#define A 2",
        "#define A__B 1",
        "#if 0\n09\n#endif",
        "#if 0\n\"open\n#endif",
        "#if 0\n#else junk\n#endif",
        "#if 0 && 1 / 0\n#endif",
        "#ifdef GL_EXT_there_is_none\n#else\nwrong\n#endif",
        "#define D defined(X)\n#if D\n#endif",
        "// goes on \\\nint x;",
        "#pragma once",
    ] {
        let input = compute(&format!("{code}\nvoid main() {{}}"));
        let outcome = FrontEnd::default().compile(&input);
        assert!(
            !outcome.is_ok_and(|(_, warnings)| warnings.is_empty()),
            "{code}"
        );
        assert!(!takes_the_short_way(&input), "{code}");
    }
}

#[test]
fn an_uncalled_function_keeps_its_effect_on_the_module() {
    let matrices = "#extension GL_KHR_cooperative_matrix : require\n#extension GL_KHR_memory_scope_semantics : require\n";
    let references = "#extension GL_EXT_buffer_reference : require\n";
    for code in [
        "float g; shared float s; void f() { precise float p = g; } void main() { g = s * s + s; }".to_owned(),
        "float a[]; void f() { a[7] = 0; } void main() { a[1] = 1; }".into(),
        "layout(binding = 0) buffer B { float v; } b[]; void f() { b[3].v = 0; } void main() { b[0].v = 1; }".into(),
        "void f() {\n#extension GL_KHR_shader_subgroup_basic : enable\n} void main() { subgroupBarrier(); }".into(),
        "#extension GL_EXT_subgroup_uniform_control_flow : enable\n\
         void main() [[subgroup_uniform_control_flow]] {} void f() {}".into(),
        "void f(); void main() { f(); } void f() { barrier(); }".into(),
        format!("{matrices}void f() {{ coopmat<float, gl_ScopeSubgroup, 8, 8, 0> m; }} void main() {{}}"),
        format!(
            "{references}layout(buffer_reference) coherent buffer R {{ int a; }};\n\
             void f(R r) {{ r.a = 1; }} void main() {{}}"
        ),
    ] {
        assert!(takes_the_short_way(&compute(&code)), "{code}");
    }
    let depth = "#version 450\nvoid f() { gl_FragDepth = 0; }\nvoid main() {}\n";
    assert!(takes_the_short_way(&input(Stage::Fragment, depth, "")));
}

#[test]
fn an_unused_function_is_checked_again_only_if_what_it_rests_on_changes() {
    let shader = |size: u32, other: u32| {
        let code = format!(
            "const int N = {size}; shared int x[{other}]; void f() {{ int a[N]; a[1] = 0; }}"
        );
        pruned(&compute(&format!("{code} void main() {{ x[0] = 0; }}"))).unwrap()
    };
    let passed = HashSet::<Digest>::from_iter(shader(2, 1).unused_keys());
    assert_eq!(shader(2, 9).unused_code(|key| passed.contains(key)), None);
    assert_eq!(
        shader(1, 1)
            .unused_code(|key| passed.contains(key))
            .unwrap(),
        "#version 450\n\nconst int N = 1;\nvoid f(){int a[N];a[1]= 0;}\nvoid main(){}\n"
    );
}

/// Macros, conditions and code over a few names, so that they often meet.
fn random_text(random: &mut fastrand::Rng) -> String {
    const NAMES: [&str; 7] = ["A", "B", "AB", "F", "G", "a", "b"];
    const OTHERS: [&str; 16] = [
        "0", "1", "2D", "07", "0x1F", "1.5", "+", "-", "*", "<", "==", "&&", "!", "/**/", "\\\n",
        "x",
    ];
    const STRAYS: [&str; 8] = ["(", ")", ",", "##", "defined", "#", "\"s\"", "\n"];
    fn phrase(random: &mut fastrand::Rng, depth: u32, pastes: bool) -> String {
        let mut text = String::new();
        for _ in 0..random.usize(0..4) {
            let name = NAMES[random.usize(..NAMES.len())];
            text += &match random.u32(0..40) {
                0..14 => name.to_owned(),
                14..19 if depth < 3 => format!("F({})", phrase(random, depth + 1, pastes)),
                19..23 if depth < 3 => {
                    format!(
                        "G({},{})",
                        phrase(random, depth + 1, pastes),
                        phrase(random, depth + 1, pastes)
                    )
                }
                23..25 if depth < 3 => format!("({})", phrase(random, depth + 1, pastes)),
                25..30 if pastes => format!("{name}##{}", ["a", "b", "B", "1"][random.usize(..4)]),
                30 => STRAYS[random.usize(..STRAYS.len())].to_owned(),
                _ => OTHERS[random.usize(..OTHERS.len())].to_owned(),
            };
            text += [" ", " ", " ", ""][random.usize(..4)];
        }
        text
    }
    let mut text = "#version 450\n".to_owned();
    for head in ["A", "B", "AB", "F(a)", "G(a, b)"] {
        if random.u32(0..4) > 0 {
            text += &format!("#define {head} {}\n", phrase(random, 1, true));
        }
    }
    for _ in 0..random.usize(1..3) {
        let name = NAMES[random.usize(..NAMES.len())];
        let sign = ["+", "/", "%", "<<", ">>", "||", "^", ">=", "- -"][random.usize(..9)];
        text += &match random.u32(0..8) {
            0 => format!("#if {}\nyes\n#else\nno\n#endif\n", phrase(random, 1, false)),
            1 => format!("#if {name} {sign} 3 * 2 > 1\none\n#elif defined({name})\ntwo\n#endif\n"),
            2 => format!("#undef {name}\n"),
            _ => format!("{};\n", phrase(random, 0, false)),
        };
    }
    text
}

#[test]
fn random_macros_expand_as_in_glslang() {
    let seeds = seeds(3000);
    let glslang = shaderc::Compiler::new().unwrap();
    let mut compared = 0;
    for seed in seeds.clone() {
        let text = random_text(&mut fastrand::Rng::with_seed(seed));
        let input = input(Stage::Compute, &text, "");
        let mut preprocessor = Preprocessor::default();
        let files = preprocessor.lex(&input, &digests(&input));
        let mut reader = Reader::new(&mut preprocessor.symbols, &files, &input.files, None);
        // A string is an error without an extension, which glslang finds in our output too.
        if reader.read_shader().is_err()
            || reader.output.iter().any(|token| token.kind == Kind::String)
        {
            continue;
        }
        let tokens = reader.output;
        let mut ours = String::new();
        preprocessor.symbols.write(&tokens, &mut ours);
        let theirs = glslang.preprocess(&text, "shader", "main", None);
        let theirs = theirs.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        let mut symbols = Symbols::default();
        // glslang writes no space before some signs.
        let mut words = |text: &str| {
            let tokens = lex(text, &mut symbols).map_or(Vec::new(), |lexed| lexed.tokens);
            Vec::from_iter(tokens.iter().map(|token| token.symbol))
        };
        let theirs = theirs.as_text();
        assert!(
            words(&ours) == words(&theirs),
            "seed {seed}:\n{text}\n{ours}\n{theirs}"
        );
        compared += 1;
    }
    assert!(
        compared * 3 > seeds.end - seeds.start,
        "only {compared} were compared"
    );
}

/// A top-level item over a few names, so that items often depend on each other, hide each other and clash.
fn random_item(random: &mut fastrand::Rng) -> String {
    const ITEMS: [&str; 42] = [
        "void main() { @(1); }",
        "void main() { @ = 1; }",
        "void main() { int y = @[0]; }",
        "void main() { @ s; }",
        "const int @ = 2;",
        "const int @ = 1, @ = 3;",
        "const int @[] = {1, 2}, @ = 0;",
        "layout(constant_id = 3) const int @ = 2;",
        "int @;",
        "int @[];",
        "shared float @[2];",
        "layout(binding = 0) buffer N { int @; int @[]; };",
        "layout(binding = 1) readonly buffer B { int @; } @[];",
        "layout(binding = 2) uniform U { int @; } @;",
        "struct @ { int x; };",
        "struct @ { @ x; float @; };",
        "struct @ { int x[@]; };",
        "struct @ { int x; } @;",
        "int @(int x);",
        "int @(int x) { return x; }",
        "int @(int x) { return x; }",
        "float @(float x) { return x; }",
        "int @(int x) { return @(x); }",
        "int @(int x) { return @; }",
        "int @(int x) { int y[@]; return y[1]; }",
        "int @(int x) { return @[1]; }",
        "int @(int x) { return @[x]; }",
        "void @(int x) { @ = x; }",
        "int @(int x) { return @.@; }",
        "int @(int x) { int @ = x; return @; }",
        "int @(@ s) { return s.x; }",
        "int @(int x) { return @(x).x; }",
        "int @(int x) { return @.length(); }",
        "uint @(int x) { return gl_WorkGroupSize.x; }",
        "int @(int x) { return int(int16_t(x)); }",
        "int @(int x) { precise int y = @; return y; }",
        "layout(local_size_x = 4) in;",
        "layout(std140) buffer;",
        "precision mediump int;",
        "\n#extension GL_EXT_shader_explicit_arithmetic_types : enable\n",
        "\n#extension GL_EXT_shader_explicit_arithmetic_types : disable\n",
        "\n#extension GL_EXT_nonuniform_qualifier : enable\n",
    ];
    let item = ITEMS[random.usize(..ITEMS.len())];
    let named = |character| match character {
        '@' => ["a", "b", "c", "d", "abs"][random.usize(..5)].to_owned(),
        other => other.to_string(),
    };
    item.chars().map(named).collect()
}

/// Each program is one step from a valid one. All share the record of what has passed, so a key that covers too
/// little hides an error here.
#[test]
fn random_programs_lose_nothing_to_pruning() {
    const STEPS: u64 = 100;
    let seeds = seeds(30);
    let mut comparison = Comparison::default();
    let mut pruned_ones = 0;
    for seed in seeds.clone() {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut valid = vec!["void main() {}".to_owned()];
        for _ in 0..STEPS {
            let mut items = valid.clone();
            let place = random.usize(..items.len());
            match random.u32(0..8) {
                0 => drop(items.remove(place)),
                1 => items.swap(place, random.usize(..valid.len())),
                2 | 3 => items[place] = random_item(random),
                _ => items.insert(random.usize(place..=valid.len()), random_item(random)),
            }
            if let Some(pruned) = comparison.short_way(&compute(&items.join("\n"))) {
                pruned_ones += u64::from(pruned.unused_keys().next().is_some());
                valid = items;
            }
        }
    }
    let tried = (seeds.end - seeds.start) * STEPS;
    println!("{pruned_ones} of {tried} programs were pruned");
    assert!(pruned_ones * 10 > tried, "only {pruned_ones} of {tried}");
}

fn damaged(text: &str, random: &mut fastrand::Rng) -> String {
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    let [from, to] = [(); 2].map(|()| random.usize(..lines.len()));
    match random.u32(0..3) {
        0 => drop(lines.remove(from)),
        1 => lines.insert(to, lines[from]),
        _ => lines.swap(from, to),
    }
    lines.concat()
}

/// Each shader as it is and with its `main` uncalled; and then both with a line dropped, repeated or moved.
/// `SPVKILN_SHADERS` names another folder than the tests' own.
#[test]
fn whole_shaders_lose_nothing_to_pruning() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let folder = std::env::var_os("SPVKILN_SHADERS").map_or(own, Into::into);
    let mut comparison = Comparison::default();
    let mut tried = 0;
    let mut short = 0;
    for path in walk(&folder, &|_| false).unwrap().files {
        let stage = path
            .extension()
            .and_then(|extension| Stage::of_extension(extension.to_str()?));
        let Some((stage, text)) = stage.zip(text::read(&path).ok()) else {
            continue;
        };
        // glslang runs in this process, where a shader that is meant to exhaust it would end the test.
        if !text.contains("#version") || text.len() > 100_000 {
            continue;
        }
        let uncalled = text.replace("void main", "void was_main") + "\nvoid main() {}\n";
        for text in [text, uncalled] {
            let changed = seeds(2).map(|seed| damaged(&text, &mut fastrand::Rng::with_seed(seed)));
            for text in changed.chain([text.clone()]) {
                tried += 1;
                short += usize::from(comparison.short_way(&input(stage, &text, "")).is_some());
            }
        }
    }
    println!("{short} of {tried} texts took the short way");
    assert!(short * 10 > tried, "only {short} of {tried}");
}
