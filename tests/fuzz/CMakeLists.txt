# Each fuzz_NAME.c is a libFuzzer target. Files in support/ are shared by all of them.
# Any build compiles them, so that they keep up with the code; only one with PATHLINE_FUZZ links them.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(fuzz_support STATIC ${support})
target_include_directories(fuzz_support PUBLIC .)
target_link_libraries(fuzz_support PUBLIC unit_support)
target_compile_definitions(fuzz_support PRIVATE PATHLINE_PATH="$<TARGET_FILE:pathline>")

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(target ${targets})
    get_filename_component(name ${target} NAME_WE)
    if(PATHLINE_FUZZ)
        add_executable(${name} ${target})
        target_link_options(${name} PRIVATE -fsanitize=fuzzer
                            LINKER:--wrap=pl_system_line,--wrap=pl_source_read)
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    else()
        add_library(${name} OBJECT ${target})
    endif()
    target_link_libraries(${name} PRIVATE fuzz_support)
endforeach()

# The file whose cache fuzz_cache changes.
set(sample ${CMAKE_CURRENT_BINARY_DIR}/sample.so)
target_compile_definitions(fuzz_cache PRIVATE SAMPLE_PATH="${sample}")
if(PATHLINE_FUZZ)
    add_custom_command(OUTPUT ${sample} DEPENDS sample.cpp
        COMMAND ${CMAKE_C_COMPILER} -O2 -g -fPIC -fno-exceptions -shared -nostdlib -Wl,--build-id
                -o ${sample} ${CMAKE_CURRENT_SOURCE_DIR}/sample.cpp)
    target_sources(fuzz_cache PRIVATE ${sample})
    set_source_files_properties(${sample} PROPERTIES HEADER_FILE_ONLY ON)
endif()
