pathline_module(analysis pl_code pl_unwind pl_source pl_report pl_task)
