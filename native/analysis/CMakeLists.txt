pathline_module(analysis pl_unwind pl_source pl_report pl_task)
