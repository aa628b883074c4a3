file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(pathline-demo ${sources})
# The same in every kind of build, and with no trace of where the clone lies.
target_compile_options(pathline-demo PRIVATE -O2 -g -fno-omit-frame-pointer
                       -fno-optimize-sibling-calls
                       -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
                       -ffile-prefix-map=${PROJECT_BINARY_DIR}=.)
target_link_libraries(pathline-demo PRIVATE Threads::Threads)
