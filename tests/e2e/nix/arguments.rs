//! What every function of the library does with its arguments.

use super::building::{assert_like_command_line, with_shaders};
use super::snippet;

#[test]
fn a_wrong_argument_is_an_error_in_the_terms_of_nix_before_anything_is_built() {
    let build = |arguments: &str| format!("shaders.override {{ {arguments} }}");
    let mistakes = [
        (
            build("optimisation = \"size\";"),
            "buildShaders: there is no argument `optimisation`; did you mean `optimization`?",
        ),
        (
            build("target_env = \"vulkan1.2\";"),
            "did you mean `targetEnv`?",
        ),
        (build("xyz = 1;"), "it takes autoUseMediump, "),
        (
            build("optimization = \"best\";"),
            r#"`optimization` is one of "none", "fast", "performance", "size", not "best""#,
        ),
        (
            build("debug = \"true\";"),
            r#"`debug` is true or false, not "true""#,
        ),
        (
            build("includes = ./shaders;"),
            "`includes` is a list, not a path",
        ),
        (
            build("includes = [ 3 ];"),
            "an item of `includes` is a path or a derivation, not 3",
        ),
        (
            build("env.FAST = false;"),
            "`FAST` in `env` is a string or an integer, not a bool",
        ),
        (
            build("compilers.gcc = ./shaders;"),
            r#"a name in `compilers` is one of "glslc""#,
        ),
        (
            build("dataFiles = 0;"),
            "`dataFiles` is a positive integer, not 0",
        ),
        (
            build("leaveOutMisfits = true;"),
            "leaveOutMisfits needs a `profile`",
        ),
        (build("src = [ ];"), "`src` is empty"),
        (
            "buildShaders { name = \"a\"; }".into(),
            "buildShaders: `src` is missing",
        ),
        (
            "buildShaders ./shaders".into(),
            "it takes a set of arguments, not a path",
        ),
        (
            "buildRegistry { name = \"a\"; shader = shaders; }".into(),
            "buildRegistry: there is no argument `shader`; did you mean `shaders`?",
        ),
        (
            "checkShaders { shaders = ./shaders; }".into(),
            "`shaders` is a result of buildShaders, not a path",
        ),
        (
            "testShaders { inherit shaders; timeout = \"long\"; }".into(),
            "`timeout` is a positive number",
        ),
        (
            "testShadersApp { inherit shaders; case = ./shaders; }".into(),
            "did you mean `cases`?",
        ),
        (
            "verifyShaders { inherit shaders; }".into(),
            "verifyShaders: `lock` is missing",
        ),
    ];
    let numbered = mistakes.iter().enumerate();
    let packages: String = numbered
        .clone()
        .map(|(number, (call, _))| format!("m{number} = {call};\n"))
        .collect();
    let consumer = with_shaders(&packages);
    for (number, (_, message)) in numbered {
        consumer
            .nix(&format!("eval .#m{number}.drvPath"))
            .fails_with(&[message]);
    }
}

#[test]
fn a_result_can_be_overridden_again_and_again() {
    let consumer = with_shaders(&format!(
        r#"{} again = small.override (old: {{ name = old.name + "-again"; debug = true; }});
           check = (checkShaders {{ inherit shaders; }}).override {{ filters = [ "absent" ]; }};"#,
        snippet(".override")
    ));
    assert_like_command_line(&consumer, "again", "flake/shaders -O size -g");
    assert!(
        consumer
            .derivation(".#again")
            .ends_with("-shaders-again.drv")
    );
    consumer
        .nix("build --no-link .#check")
        .fails_with(&["absent matches no variant"]);
}
