pathline_module(target pl_wire ext::z)
