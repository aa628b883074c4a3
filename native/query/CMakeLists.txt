pathline_module(query $<TARGET_NAME_IF_EXISTS:pl_report> pl_task m)
