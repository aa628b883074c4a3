pathline_module(base Threads::Threads)
