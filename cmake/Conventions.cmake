# How all of the project's C is compiled.
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Werror -Wshadow -Wconversion -Wformat=2 -Wvla -Wundef
                    -Wstrict-prototypes -Wmissing-prototypes)
if(PATHLINE_SANITIZE)
    add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
    add_compile_definitions(PL_SANITIZED)
    if(CMAKE_C_COMPILER_ID STREQUAL Clang)
        # The fuzzers share this build. Line tables are all that a sanitizer's report needs.
        set(PATHLINE_FUZZ ON)
        add_compile_options(-fsanitize=fuzzer-no-link -gline-tables-only)
        # The stack's depth varies with its address, and would make seeded runs differ.
        add_compile_options(-fno-sanitize-coverage=stack-depth)
        # Clang's check also rejects a null pointer plus 0, which is the end of any empty vector.
        add_compile_options(-fno-sanitize=pointer-overflow)
    endif()
endif()

# Makes the static library pl_NAME from the C files in and below the current folder.
# The other arguments are what it links to.
function(pathline_module name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    add_library(pl_${name} STATIC ${sources})
    target_include_directories(pl_${name} PUBLIC ${PROJECT_SOURCE_DIR}/native
                                                 ${PROJECT_SOURCE_DIR}/native/include)
    target_link_libraries(pl_${name} PUBLIC ${ARGN})
endfunction()

# Sets `result` to the names of all modules' libraries.
function(pathline_list_modules result)
    file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/native/*/CMakeLists.txt)
    list(TRANSFORM modules REPLACE ".*/([^/]+)/CMakeLists.txt$" "pl_\\1")
    set(${result} ${modules} PARENT_SCOPE)
endfunction()
