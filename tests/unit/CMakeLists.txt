# Each test_NAME.c is a cmocka program. Files in support/ are shared by all of them.
pathline_dependency(cmocka cmocka.h libcmocka-dev)

pathline_list_modules(modules)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(unit_support STATIC ${support})
target_include_directories(unit_support PUBLIC .)
target_link_libraries(unit_support PUBLIC ext::cmocka ${modules})

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(test ${tests})
    get_filename_component(name ${test} NAME_WE)
    add_executable(${name} ${test})
    target_link_libraries(${name} PRIVATE unit_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

# It reads its own debug information, of which the fuzzers' build would keep only the lines.
if(PATHLINE_FUZZ)
    target_compile_options(test_debug_reader PRIVATE -g)
endif()
