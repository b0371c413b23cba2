/*
 * What makes an object file a module, which Linux's own build would generate.
 * mtesim/setup/kernel_modules.py links this into each one.
 */

#define INCLUDE_VERMAGIC

#include <linux/module.h>
#include <linux/vermagic.h>

MODULE_INFO(name, KBUILD_MODNAME);
MODULE_INFO(vermagic, VERMAGIC_STRING);

__visible struct module
    __this_module __section(".gnu.linkonce.this_module") = {
        .name = KBUILD_MODNAME,
        .init = init_module,
        .exit = cleanup_module,
        .arch = MODULE_ARCH_INIT,
};
