# The agent alone, for another architecture. native/agent/CMakeLists.txt configures this project
# with a cross compiler, and with LIBRARIES, a folder that has zstd and zlib for that architecture.
cmake_minimum_required(VERSION 3.21)
project(PathlineAgent LANGUAGES C)
include(../Conventions.cmake)
include(../SmallAgent.cmake)

set(native ${PROJECT_SOURCE_DIR}/../../native)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${native}/agent/*.c ${native}/wire/*.c ${native}/base/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(parts STATIC ${sources})
target_include_directories(parts PUBLIC ${native} ${native}/include)
target_include_directories(parts SYSTEM PUBLIC ${LIBRARIES}/usr/include)
target_compile_options(parts PUBLIC -ffunction-sections -fdata-sections -funwind-tables)

add_executable(agent ${native}/agent/main.c)
target_link_directories(agent PRIVATE ${LIBRARIES}/usr/lib/${TRIPLET})
target_link_libraries(agent PRIVATE parts zstd z)
pathline_link_small_agent(agent)
set_target_properties(agent PROPERTIES OUTPUT_NAME ${NAME} RUNTIME_OUTPUT_DIRECTORY ${DESTINATION})
