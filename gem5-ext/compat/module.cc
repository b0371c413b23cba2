#include <map>
#include <string>

#include "pybind11/pybind11.h"
#include "sim/init.hh"

/**
 * @file
 * The extension as a Python module. The binding code that gem5 generates for
 * each SimObject registers itself by constructing an EmbeddedPyBind. A gem5
 * built by GCC does not export that constructor, so ours collects the
 * bindings, to be run on import. It is hidden, or that of a gem5 built by
 * Clang would replace it. Assumes that each of our objects derives from one of
 * gem5's, which are bound already, or from one of ours whose name sorts
 * earlier.
 */

namespace
{

using Binder = void (*)(pybind11::module_ &);

std::map<std::string, Binder> &
binders()
{
    static std::map<std::string, Binder> all;
    return all;
}

} // namespace

__attribute__((visibility("hidden")))
gem5::EmbeddedPyBind::EmbeddedPyBind(const char *_name, Binder init_func,
                                     const char *_base)
    : initFunc(init_func), name(_name), base(_base)
{
    binders()[name] = init_func;
}

PYBIND11_MODULE(_mtesim, module)
{
    auto internal = pybind11::module_::import("_m5");
    pybind11::list names;
    for (const auto &[name, bind] : binders()) {
        bind(internal);
        names.append(name);
    }
    module.attr("objects") = names;
}
