//! The arrays that describe clspv's kernels in a C registry.

use super::c_tables::Tables;
use super::kernels::Kernel;

fn unsigned(numbers: &[u32]) -> String {
    numbers
        .iter()
        .map(|number| format!("{number}u"))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Tables {
    /// A C expression for the list.
    pub(super) fn kernels(&mut self, kernels: &[Kernel]) -> String {
        let rows = kernels.iter().map(|kernel| self.kernel(kernel)).collect();
        self.array("spvkiln_kernel", rows)
    }

    fn kernel(&mut self, kernel: &Kernel) -> String {
        let arguments = kernel.arguments.iter().map(|argument| {
            let texts = [argument.name, argument.kind.name(), argument.type_name]
                .map(|text| self.string(text));
            let numbers = [
                &[argument.ordinal][..],
                &argument.place,
                &[argument.spec_id],
            ]
            .concat();
            format!("{{{}, {}}}", texts.join(", "), unsigned(&numbers))
        });
        let arguments = arguments.collect();
        let host_values = kernel.host_values.iter().map(|value| {
            let data = self.array("uint8_t", value.data.iter().map(u8::to_string).collect());
            format!(
                "{{{}, {data}, {}u, {}}}",
                self.string(&value.name),
                value.buffer_size,
                unsigned(&value.place)
            )
        });
        let host_values = host_values.collect();
        let samplers = kernel.literal_samplers.iter().map(|sampler| {
            let (addressing, filter) = (
                self.string(sampler.addressing.name()),
                self.string(sampler.filter.name()),
            );
            let numbers = unsigned(&[
                sampler.normalized.into(),
                sampler.mask,
                sampler.set,
                sampler.binding,
            ]);
            format!("{{{addressing}, {filter}, {numbers}}}")
        });
        let samplers = samplers.collect();
        let strings = kernel.printf_strings.iter().map(|string| {
            let sizes = self.array(
                "uint32_t",
                string
                    .argument_sizes
                    .iter()
                    .map(|size| format!("{size}u"))
                    .collect(),
            );
            format!(
                "{{{}, {sizes}, {}u, {}u}}",
                self.string(&string.text),
                string.argument_sizes.len(),
                string.id
            )
        });
        let strings = strings.collect();
        let lists = [
            (
                self.array("spvkiln_argument", arguments),
                kernel.arguments.len(),
            ),
            (self.bindings(&kernel.bindings), kernel.bindings.len()),
            (
                self.constants(&kernel.spec_constants),
                kernel.spec_constants.len(),
            ),
            (
                self.array("spvkiln_host_value", host_values),
                kernel.host_values.len(),
            ),
            (
                self.array("spvkiln_literal_sampler", samplers),
                kernel.literal_samplers.len(),
            ),
            (
                self.array("spvkiln_printf_string", strings),
                kernel.printf_strings.len(),
            ),
        ];
        let (pointers, counts): (Vec<String>, Vec<u32>) = lists
            .into_iter()
            .map(|(list, count)| (list, count as u32))
            .unzip();
        format!(
            "{{{}, {}, {}, {}u, {{{}}}}}",
            self.string(kernel.name),
            pointers.join(", "),
            unsigned(&counts),
            kernel.push_constant_size,
            unsigned(&kernel.required_local_size)
        )
    }
}
