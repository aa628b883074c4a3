pathline_module(code pl_task ${CMAKE_DL_LIBS})
