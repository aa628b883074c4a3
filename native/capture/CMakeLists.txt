pathline_module(capture pl_gator pl_target pl_task pl_query ext::deflate)
