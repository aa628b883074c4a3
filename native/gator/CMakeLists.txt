pathline_dependency(expat expat.h libexpat1-dev)
pathline_module(gator pl_wire ext::expat ext::z)
