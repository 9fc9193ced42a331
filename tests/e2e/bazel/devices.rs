//! Devices that this machine lacks: one behind ssh, and one that only a compiler knows.

use super::harness::{Bazel, Version};
use crate::board::Board;
use crate::project::{shader, tool};

#[test]
fn a_hardware_target_runs_over_ssh_and_a_stats_test_holds_its_limits() {
    let (mut board, mut bazel) = (Board::start(), Bazel::example(Version::Nine));
    bazel.forget_driver();
    bazel.set_variable("PATH", board.path());
    bazel.package(
        "far",
        "spirv_library(name = 'k', srcs = ['k.comp'])
         spirv_test(name = 't', deps = ['k'], hardware_device = 'ssh:board')
         filegroup(name = 'compiler', srcs = glob(['mesa/**']))
         spirv_stats_test(name = 'fits', deps = ['k'], gpu = 'amd-navi31', mesa = 'compiler', max = {'spills': 0})
         spirv_stats_test(name = 'tight', deps = ['k'], gpu = 'amd-navi31', mesa = 'compiler', max = {'instructions': 1})
         spirv_stats_test(name = 'loose', deps = ['k'], gpu = 'amd-navi31')",
        &[("k.comp", &shader("t_out[0] *= t_out[1];"))],
    );
    std::os::unix::fs::symlink(tool("mesa"), bazel.path("far/mesa")).unwrap();
    let test = |target: &str| bazel.run(&format!("test //far:{target} --test_output=all"));
    test("t_hardware").succeeds().says("ssh:board");
    board.stop();
    test("t_hardware").exits(3).says("cannot use ssh:board");

    test("fits").succeeds().says("NAVI31");
    test("tight").exits(3).says("above the limit of 1");
    // Only a test that is given its compiler may keep its result.
    test("fits").succeeds().says("(cached)");
    let loose = format!("loose --test_env=SPVKILN_MESA={}", tool("mesa").display());
    test(&loose).succeeds();
    test(&loose).succeeds().says("Executed 1 out of 1 test");
    let page = bazel.read("bazel-testlogs/far/tight/test.outputs/report.html");
    assert!(page.contains("above the limit of 1"));
}
