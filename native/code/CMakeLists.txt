pathline_module(code pl_task ext::iberty ${CMAKE_DL_LIBS})
