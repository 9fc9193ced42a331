//! The template language, seen through `expand`.

use crate::project::{Project, shader};

fn expanded_with(template: &str, flags: &str) -> String {
    let project = Project::with(&[("src/t.glsl", template)]);
    project
        .spvkiln(&format!("expand src -o text {flags}"))
        .succeeds();
    project.read("text/t.glsl")
}

fn expanded(template: &str) -> String {
    expanded_with(template, "")
}

#[track_caller]
fn refused(template: &str, texts: &[&str]) {
    Project::with(&[("src/t.glsl", template)])
        .spvkiln("expand src -o text")
        .fails_with(texts);
}

#[test]
fn a_block_ends_by_indentation_and_gives_up_its_own_indent() {
    let template = "{\n  $for i in range(2):\n    $if i:\n      odd${i};\n        deeper;\n    $else:  # even\n      even;\n  after;\n}\n";
    assert_eq!(
        expanded(template),
        "{\n  even;\n  odd1;\n    deeper;\n  after;\n}\n"
    );
}

#[test]
fn a_blank_line_belongs_to_the_block_after_it_and_ends_none() {
    assert_eq!(
        expanded("$for i in range(2):\n\n  a\n \n  b\n\nc\n"),
        "\na\n\nb\n\na\n\nb\n\nc\n"
    );
    assert_eq!(expanded("$if False:\n  a\n\n$else:\n  b\n"), "b\n");
}

#[test]
fn holes_match_braces_and_quotes() {
    assert_eq!(
        expanded("${ {2: 'a}', 4: 'b'}[2] } ${f'{1 + 1:03}'} ${'${'} $5 \"q\"\n"),
        "a} 002 ${ $5 \"q\"\n"
    );
}

#[test]
fn only_a_double_backslash_is_an_escape() {
    assert_eq!(
        expanded("a\\\\n b\\n c\\t \\  \nd\n"),
        "a\\n b\\n c\\t \\\nd\n"
    );
}

#[test]
fn only_a_line_that_is_a_lint_comment_is_dropped() {
    let template =
        "// NOLINTNEXTLINE(x)\n  /* LINT.IfChange */\nGLINT_POWER; // NOLINT\n// GLINT is kept\n";
    assert_eq!(
        expanded(template),
        "GLINT_POWER; // NOLINT\n// GLINT is kept\n"
    );
}

#[test]
fn strings_are_formatted_as_python_formats_them() {
    let cases = [
        (
            "'%d %5.2f|%-4s|%04d %x %#X %%' % (3, 3.14159, 'ab', -7, 255, 255)",
            "3  3.14|ab  |-007 ff 0XFF %",
        ),
        ("'%(a)s-%(b)03d' % {'a': 'x', 'b': 5}", "x-005"),
        (
            "'%s %r %c %+d %e %g %*d %.3d' % ([1], 'q', 65, 2, 1500.0, 0.00001, 3, 1, 7)",
            "[1] 'q' A +2 1.500000e+03 1e-05   1 007",
        ),
        (
            "(7 % 4) % 2, -7 % 4, 7.5 % 2, f'{9 % 5}', '%s' % ('%d' % 1)",
            "(1, 1, 1.5, '4', '1')",
        ),
        (
            "'{}-{b:>3}'.format(1, b='x') + format(0.5, '.2f')",
            "1-  x0.50",
        ),
        (
            "1e-7, 2.0, 10**20, None, 1 < 2 < 3",
            "(1e-07, 2.0, 100000000000000000000, None, True)",
        ),
    ];
    let template: String = cases
        .iter()
        .map(|(code, _)| format!("${{{code}}}\n"))
        .collect();
    assert_eq!(
        expanded(&template).lines().collect::<Vec<_>>(),
        cases.map(|(_, text)| text)
    );
    assert_eq!(
        expanded("$x = 7\n$x %= 4\n$s = 'n%d'\n$s %= x\n${s}\n"),
        "n3\n"
    );
    refused("${'%d %d' % 1}\n", &["t.glsl:1", "not enough arguments"]);
}

#[test]
fn functions_may_write_text_and_print_may_too() {
    let template = "$import math\n$def row(n):\n  row ${n}\n$row(1)\n$print('a', math.floor(2.5), sep='-', file=OUT_STREAM)\n";
    assert_eq!(expanded(template), "row 1\na-2\n");
    Project::with(&[("t.glsl", "$print('look', 1)\n")])
        .spvkiln("list .")
        .succeeds()
        .says("the template printed: look 1");
}

#[test]
fn the_prelude_holds_the_names_of_both_hosts() {
    let cases = [
        (
            "IMAGE_T[2]['int8'], SAMPLER_T[3]['bool'], IMAGE_FORMAT['half']",
            "('iimage2D', 'usampler3D', 'rgba16f')",
        ),
        (
            "VEC4_T['int'], T['half'], GET_POS[2]('p'), get_pos[3]('p'), FORMAT, PRECISION",
            "('ivec4', 'float', 'p.xy', 'p', 'rgba16f', 'highp')",
        ),
        (
            "buffer_gvec_type('half', 4), buffer_gvec_type('int64', 2), texel_load_type('uint8', 'texture3d')",
            "('f16vec4', 'ivec2', 'uvec4')",
        ),
        (
            "get_higher_precision_dtype('int', 'half'), get_higher_precision_dtype('uint8', 'int8')",
            "('half', 'int8')",
        ),
        (
            "layout_declare_tensor(B, 'r', 'a', 'int32', 'texture2d')",
            "layout(set = 0, binding = 0) uniform PRECISION isampler2D a;",
        ),
        (
            "layout_declare_image(B, 'w', 'b', 'half')",
            "layout(set = 0, binding = 1, rgba16f) uniform PRECISION restrict writeonly image3D b;",
        ),
        (
            "layout_declare_spec_const(C, 'int', 'n', '1')",
            "layout(constant_id = 3) const int n = 1;",
        ),
        ("macro_define('PRECISION')", "#define PRECISION highp"),
    ];
    let template: String = cases
        .iter()
        .map(|(code, _)| format!("${{{code}}}\n"))
        .collect();
    assert_eq!(
        expanded(&template).lines().collect::<Vec<_>>(),
        cases.map(|(_, text)| text)
    );
    assert_eq!(
        expanded("${define_required_extensions('buffer', ['half', 'float', 'int64'])}\n"),
        "\n#extension GL_EXT_shader_16bit_storage : require\n#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n\
         #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require\n\n"
    );
    refused(
        "\n${texel_type('flaot')}\n",
        &["t.glsl:2", "'flaot' is not a data type"],
    );
}

#[test]
fn reusing_a_built_in_name_breaks_no_prelude_function() {
    let template = "$len = 4\n$str = 's'\n$gvec_type = 1\n${texel_type('int')} ${len} ${'%d' % len} ${layout_declare_ubo(0, 'int', 'a').count('a;')}\n";
    assert_eq!(expanded(template), "ivec4 4 4 1\n");
}

#[test]
fn nothing_that_one_variant_does_reaches_the_next() {
    let template = "${layout_declare_spec_const(C, 'int', 'n')} ${len(IMAGE_FORMAT)} ${LIST}\n$IMAGE_FORMAT[NAME] = 1\n$LIST.append(1)\n";
    let variants = "t:\n  parameter_names_with_default_values: {LIST: []}\n  shader_variants: [{NAME: a}, {NAME: b}]\n";
    let project = Project::with(&[("t.glsl", template), ("t.yaml", variants)]);
    project.spvkiln("expand . -o text -j 1").succeeds();
    for name in ["text/a.glsl", "text/b.glsl"] {
        assert_eq!(
            project.read(name),
            "layout(constant_id = 3) const int n; 14 []\n"
        );
    }
}

#[test]
fn env_keeps_its_whole_value_and_is_text() {
    assert_eq!(
        expanded_with(
            "${OP} ${N + '1'} ${FORMAT}\n",
            "--env OP=a==b --env N=1 --env FLOAT_IMAGE_FORMAT=rgba32f"
        ),
        "a==b 11 rgba32f\n"
    );
}

#[test]
fn a_users_prelude_adds_helpers_and_its_errors_name_both_files() {
    let project = Project::with(&[
        ("src/t.glsl", "${twice(2)} ${lanes('half')}\n"),
        (
            "my.py",
            "def twice(x):\n    return '%d' % (2 * x)\n\ndef lanes(t):\n    return texel_type(t)\n",
        ),
    ]);
    project
        .spvkiln("expand src -o text --prelude my.py")
        .succeeds();
    assert_eq!(project.read("text/t.glsl"), "4 vec4\n");
    project.write("src/t.glsl", "\n\n${twice(None)}\n");
    project
        .spvkiln("expand src -o text --prelude my.py")
        .fails_with(&["TypeError", "my.py:2", "t.glsl:3"]);
}

#[test]
fn the_sandbox_has_no_files_clock_environment_or_randomness() {
    let attempts = [
        "${open('src/t.glsl').read()}\n",
        "$import pathlib\n${pathlib.Path('src/t.glsl').read_text()}\n",
        "$import os\n${os.getenv('PATH')}\n",
        "$import datetime\n${datetime.datetime.now()}\n",
        "$import random\n",
        "$import socket\n",
    ];
    attempts
        .iter()
        .for_each(|template| refused(template, &["t.glsl:", "no files, clock"]));
}

#[test]
fn mistakes_point_at_the_templates_own_line() {
    refused(
        "a\n${PRECISON}\n",
        &["t.glsl:2:3", "did you mean `PRECISION`?"],
    );
    refused("a\nb ${1 +}\n", &["t.glsl:2:3", "SyntaxError"]);
    refused("a\nb ${x\n", &["t.glsl:2:3", "not closed"]);
    refused("a\n$assert 1 == 2, 'why'\n", &["t.glsl:2", "why"]);
    refused("$if True:\nnot indented\n", &["t.glsl:2"]);
    refused("$if True:\n\ta\n  b\n", &["t.glsl:3", "tabs and spaces"]);
}

#[test]
fn a_compile_error_is_mapped_through_loops_and_reported_once() {
    let body =
        "  $for i in range(16):\n    t_out[0] += ${N};\n  float count = 1.0;\n  t_out[0] /= cuont;";
    let variants = "sum:\n  generate_variant_forall:\n    N: [{RANGE: [1, 6]}]\n";
    let project = Project::with(&[("sum.glsl", &shader(body)), ("sum.yaml", variants)]);
    let run = project.spvkiln("build . -o out").fails_with(&[
        "sum.glsl:8:15",
        "^^^^^",
        "in variant sum_1 (N=1), and 5 more",
        "did you mean `count`?",
    ]);
    assert_eq!(run.stderr.matches("error:").count(), 1);
    assert!(!project.path("out").exists());
}

#[test]
fn tera_templates_take_the_same_parameters_and_keep_their_lines() {
    let body = "{% for i in range(end=N) -%}\n  t_out[{{ i }}] = {{ VALUE }};\n{% endfor -%}\n  t_out[0] += {{ LAST }};";
    let variants = "t:\n  parameter_names_with_default_values: {N: 3, VALUE: 0.5, LAST: 1.0}\n";
    let project = Project::with(&[("src/t.glsl.tera", &shader(body)), ("src/t.yaml", variants)]);
    project.spvkiln("build src -o out").succeeds();
    project.spvkiln("expand src -o text").succeeds();
    assert!(
        project
            .read("text/t.glsl")
            .contains("t_out[1] = 0.5;\nt_out[2] = 0.5;\n")
    );
    project.write("src/t.yaml", variants.replace("LAST: 1.0", "LAST: missing"));
    project
        .spvkiln("build src -o out")
        .fails_with(&["t.glsl.tera:8", "'missing'"]);
    project.write("src/t.yaml", variants.replace(", LAST: 1.0", ""));
    project
        .spvkiln("build src -o out")
        .fails_with(&["t.glsl.tera:8", "LAST"]);
}

#[test]
fn executorchs_two_switches_work() {
    let variants = "t:\n  parameter_names_with_default_values: {DTYPE: half, IN_DTYPE: half}\n  shader_variants: [{NAME: a}, {NAME: b, IN_DTYPE: float}]\n";
    let project = Project::with(&[
        ("t.glsl", "${PRECISION} u16vec3 uint16_t\n"),
        ("t.yaml", variants),
        ("kept.glsl", "u16vec3 // codegen-nosub\n"),
    ]);
    project
        .spvkiln("expand . -o text --auto-use-mediump --replace-u16vecn")
        .succeeds();
    assert_eq!(
        ["a", "b", "kept"].map(|name| project.read(&format!("text/{name}.glsl"))),
        [
            "mediump ivec3 int\n",
            "highp ivec3 int\n",
            "u16vec3 // codegen-nosub\n"
        ]
    );
}

/// Writes a random block, and returns what it expands to.
fn random_block(
    random: &mut fastrand::Rng,
    indent: &str,
    kept: &str,
    depth: usize,
    template: &mut String,
) -> String {
    let mut text = String::new();
    for _ in 0..random.usize(1..4) {
        let inner = format!("{indent}{}", ["  ", "    ", " "][random.usize(..3)]);
        match random.usize(..if depth < 4 { 5 } else { 2 }) {
            0 | 1 => {
                let pieces = [
                    ("x", "x"),
                    ("${1+1}", "2"),
                    ("${'}'}", "}"),
                    ("{ }", "{ }"),
                    ("\\\\ ", "\\ "),
                    ("\"", "\""),
                    ("a$", "a$a"),
                    ("%d", "%d"),
                    ("é#", "é#"),
                ];
                let chosen: Vec<_> = (0..random.usize(1..4))
                    .map(|_| pieces[random.usize(..pieces.len())])
                    .collect();
                *template += &format!(
                    "{indent}{};\n",
                    chosen
                        .iter()
                        .map(|piece| piece.0.replace("a$", "a$a"))
                        .collect::<String>()
                );
                text += &format!(
                    "{kept}{};\n",
                    chosen.iter().map(|piece| piece.1).collect::<String>()
                );
            }
            2 => {
                let count = random.usize(..3);
                *template += &format!("{indent}$for i{depth} in range({count}):\n");
                text += &random_block(random, &inner, kept, depth + 1, template).repeat(count);
            }
            _ => {
                let holds = random.bool();
                *template += &format!("{indent}$if {}:\n", u8::from(holds));
                let then = random_block(random, &inner, kept, depth + 1, template);
                *template += &format!("{indent}$else:\n");
                let otherwise = random_block(random, &inner, kept, depth + 1, template);
                text += if holds { &then } else { &otherwise };
            }
        }
    }
    text
}

#[test]
fn random_templates_expand_as_their_structure_says() {
    let project = Project::new();
    let expected: Vec<String> = (0..200)
        .map(|seed| {
            let (mut template, margin) = (String::new(), " ".repeat(seed as usize % 3));
            let text = random_block(
                &mut fastrand::Rng::with_seed(seed),
                &margin,
                &margin,
                0,
                &mut template,
            );
            project.write(&format!("src/t{seed}.glsl"), template);
            text
        })
        .collect();
    project.spvkiln("expand src -o text").succeeds();
    for (seed, text) in expected.iter().enumerate() {
        assert_eq!(
            project.read(&format!("text/t{seed}.glsl")),
            *text,
            "seed {seed}"
        );
    }
}
