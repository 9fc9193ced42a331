//! A program finds kernels, their arguments and what the host supplies in the C and Rust registries.

use super::example;
use crate::project::run;

const C: &str = r#"#include <stdio.h>
#include "out/shaders.h"
int main(void) {
  const spvkiln_shader *shader = shaders_find("kernels");
  const spvkiln_kernel *k = shader->kernels;
  const spvkiln_argument *a = &k[0].arguments[1], *local = &k[1].arguments[2];
  const spvkiln_literal_sampler *s = &k[2].literal_samplers[1];
  printf("%u %s %u %u\n", shader->kernel_count, k[1].name, k[1].argument_count, k[1].required_local_size[0]);
  printf("%s %s %s %d %u\n", a->name, a->kind, a->type_name, a->set == SPVKILN_NONE, a->offset);
  printf("%s %u %u %s\n", local->name, local->spec_id, local->size, k[1].spec_constants[0].name);
  printf("%s %s %u %s %u\n", s->addressing, s->filter, s->binding, k[2].bindings[2].name, k[2].bindings[2].type);
  printf("%s %u %u\n", k[0].host_values[1].name, k[0].host_values[1].buffer_size, k[0].host_values[1].data[4]);
  printf("%s %u %s", k[3].host_values[1].name, k[3].printf_strings[0].argument_sizes[2], k[3].printf_strings[0].text);
  return 0;
}
"#;

const RUST: &str = r#"#[path = "out/shaders.rs"]
mod shaders;
fn main() {
    let k = shaders::find("kernels").unwrap().shader().kernels;
    let (a, local, s) = (k[0].arguments[1], k[1].arguments[2], k[2].literal_samplers[1]);
    println!("{} {} {} {}", k.len(), k[1].name, k[1].arguments.len(), k[1].required_local_size.unwrap()[0]);
    println!("{} {} {} {} {}", a.name, a.kind, a.type_name, u8::from(a.place.slot.is_none()), a.place.offset);
    println!("{} {} {} {}", local.name, local.spec_id.unwrap(), local.place.size, k[1].spec_constants[0].name);
    println!("{} {} {} {} {}", s.addressing, s.filter, s.binding, k[2].bindings[2].name, k[2].bindings[2].descriptor_type);
    println!("{} {} {}", k[0].host_values[1].name, k[0].host_values[1].buffer_size, k[0].host_values[1].data[4]);
    print!("{} {} {}", k[3].host_values[1].name, k[3].printf_strings[0].argument_sizes[2], k[3].printf_strings[0].text);
}
"#;

#[test]
fn c_and_rust_see_the_same_kernels() {
    let project = example();
    project.write("main.c", C);
    project.write("main.rs", RUST);
    project
        .spvkiln("build src -o out --registry c --registry rust")
        .succeeds();
    for build in [
        "cc -std=c99 -Wall -Wextra -Wpedantic -Werror main.c out/shaders*.c -o main",
        "c++ -x c++ -Wall -Wextra -Werror main.c out/shaders*.c -o main",
        "rustc --edition 2021 -D warnings main.rs",
    ] {
        assert_eq!(
            run(project
                .command("sh")
                .args(["-c", &format!("{build} && ./main")]))
            .succeeds()
            .stdout,
            "4 reverse 4 4\nfactor pod_push_constant int 1 16\nscratch 3 4 local_size_x\nclamp linear 1 image 2\n\
             constants 16 254\nprintf 16 %s %2u: %.1v4hlf (100%%)\n"
        );
    }
}
