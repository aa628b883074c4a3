pathline_module(query pl_code pl_report pl_task m)
