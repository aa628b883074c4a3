pathline_module(capture pl_target pl_task pl_query)
