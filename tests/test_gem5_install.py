"""What the build learns from the user's gem5.opt."""

import pytest

from mtesim.setup import gem5_install


@pytest.mark.parametrize(
    ("registry", "macros"),
    [
        ("v4_clang_libstdcpp_cxxabi1002", ["_clang", "_cxxabi1002"]),
        ("v5_gcc_libstdcpp_cxxabi1018", ["_gcc", "_cxxabi1018"]),
        ("v4_clang_libcpp_cxxabi1002", []),
    ],
)
def test_the_extension_takes_the_binding_registry_of_a_compatible_gem5(tmp_path, registry, macros):
    binary = tmp_path / "gem5.opt"
    binary.write_bytes(f"\x7fELF\0__pybind11_internals_{registry}__\0".encode())
    assert list(gem5_install.binding_macros(binary).values()) == macros
