"""numba's compiler, less the work that our kernels do not need. It shortens the first run after an install.

numba fully optimises each function and makes machine code of it, and then does both again in every caller.
Here only a kernel is optimised, once, with its steps in it. That leans on private names of numba. Where one
is gone, numba's own way stands, and compiling only takes longer.
"""

import gc
from typing import Any

from llvmlite import binding, ir
from numba.core import codegen, compiler, untyped_passes

from standout.execution.instructions import UseInstructions

# Kernels have no array expressions to fuse, and no closures to inline.
_IDLE_PASSES = ("nopython_rewrites", "inline_closure_likes")
_PASS_THAT_FREES_VARIABLES = "ir_legalization"


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: ir.Module) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):  # It only unpacks Python's arguments.
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)


class _LeanLibrary(_KernelLibrary):
    def _optimize_functions(self, module: binding.ModuleRef) -> None:
        """With no reference counts to prune, it is enough to move variables into registers."""
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self.codegen._pass_builder())


class _StepLibrary(_LeanLibrary):
    def _optimize_final_module(self) -> None:
        """Keep the functions for callers to link, and leave none to make machine code of."""
        self._shared_module = self._final_module.clone()
        for function in self._shared_module.functions:
            if not function.is_declaration and function.linkage == binding.Linkage.external:
                function.linkage = binding.Linkage.linkonce_odr
        for function in self.get_defined_functions():
            function.linkage = binding.Linkage.private
        passes = binding.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(self._final_module, self.codegen._pass_builder())


class Pipeline(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        # Compiling makes millions of objects, and looking through them for garbage is slow.
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_enabled:
                gc.enable()

    def define_pipelines(self) -> Any:
        pipelines, flags = super().define_pipelines(), self.state.flags
        idle = _IDLE_PASSES if flags.nrt else (*_IDLE_PASSES, _PASS_THAT_FREES_VARIABLES)
        for each in pipelines:
            each.passes = [own for own in each.passes if own[0].name() not in idle]
            each.add_pass_after(UseInstructions, untyped_passes.InlineInlinables)
            each.finalize()
        kind = _KernelLibrary if flags.nrt else _StepLibrary if flags.no_cpython_wrapper else _LeanLibrary
        library = kind(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        if _is_as_expected(library):
            library.enable_object_caching()
            self.state.library = library
        return pipelines


def _is_as_expected(library: Any) -> bool:
    has_modules = hasattr(library, "_final_module") and hasattr(library, "_shared_module")
    return has_modules and hasattr(library.codegen, "_pass_builder")
