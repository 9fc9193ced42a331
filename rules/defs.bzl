"""Rules that build, package and test SPIR-V shaders. docs/guides/bazel.md is the guide."""

load("//rules/private:check.bzl", _spirv_check_test = "spirv_check_test")
load("//rules/private:device.bzl", _spirv_device = "spirv_device", _spirv_device_library = "spirv_device_library")
load("//rules/private:headers.bzl", _spirv_headers = "spirv_headers")
load("//rules/private:library.bzl", _spirv_library = "spirv_library")
load("//rules/private:lock.bzl", _spirv_lock_test = "spirv_lock_test", _spirv_lock_update = "spirv_lock_update")
load("//rules/private:providers.bzl", _SpirvHeadersInfo = "SpirvHeadersInfo", _SpirvInfo = "SpirvInfo")
load(
    "//rules/private:registry.bzl",
    _spirv_cc_registry = "spirv_cc_registry",
    _spirv_custom_registry = "spirv_custom_registry",
    _spirv_executorch_registry = "spirv_executorch_registry",
    _spirv_pytorch_registry = "spirv_pytorch_registry",
    _spirv_rust_library = "spirv_rust_library",
    _spirv_rust_registry = "spirv_rust_registry",
)
load("//rules/private:stats.bzl", _spirv_stats_test = "spirv_stats_test")
load("//rules/private:suite.bzl", _spirv_test_suite = "spirv_test_suite")
load("//rules/private:test.bzl", _spirv_test = "spirv_test")
load("//rules/private:variants.bzl", _spirv_variants = "spirv_variants")

SpirvHeadersInfo = _SpirvHeadersInfo
SpirvInfo = _SpirvInfo

spirv_cc_registry = _spirv_cc_registry
spirv_check_test = _spirv_check_test
spirv_custom_registry = _spirv_custom_registry
spirv_device = _spirv_device
spirv_device_library = _spirv_device_library
spirv_executorch_registry = _spirv_executorch_registry
spirv_headers = _spirv_headers
spirv_library = _spirv_library
spirv_lock_test = _spirv_lock_test
spirv_lock_update = _spirv_lock_update
spirv_pytorch_registry = _spirv_pytorch_registry
spirv_rust_library = _spirv_rust_library
spirv_rust_registry = _spirv_rust_registry
spirv_stats_test = _spirv_stats_test
spirv_test = _spirv_test
spirv_test_suite = _spirv_test_suite
spirv_variants = _spirv_variants
