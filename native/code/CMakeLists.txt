pathline_module(code pl_task)
