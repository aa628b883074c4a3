include(FindJdk.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pathline-jni MODULE ${sources})
target_include_directories(pathline-jni SYSTEM PRIVATE ${PATHLINE_JDK}/include
                                                       ${PATHLINE_JDK}/include/linux)
target_link_libraries(pathline-jni PRIVATE pathline_client)
# Only JNI_OnLoad is exported, so nothing here can clash with another library in the JVM.
target_link_options(pathline-jni PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
