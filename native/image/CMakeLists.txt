pathline_module(image pl_source pl_report pl_task ext::dw ext::elf ext::deflate ext::z ext::zstd ext::lzma ext::iberty ${CMAKE_DL_LIBS})
