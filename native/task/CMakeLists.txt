pathline_module(task pl_base)
