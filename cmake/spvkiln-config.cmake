# find_package(spvkiln) gives spvkiln_add_library. See docs/guides/registries.md.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(spvkiln_FOUND FALSE)
  set(spvkiln_NOT_FOUND_MESSAGE "spvkiln needs CMake 3.21 or later.")
  return()
endif()

# The compiler runs on the machine that builds, so it is never looked for in the target's root.
find_program(
  SPVKILN_EXECUTABLE spvkiln
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../target/dist/bin"
  NO_CMAKE_FIND_ROOT_PATH NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH
  DOC "The spvkiln program")
if(NOT SPVKILN_EXECUTABLE)
  set(spvkiln_FOUND FALSE)
  set(spvkiln_NOT_FOUND_MESSAGE "The spvkiln program was not found: put it on PATH, or set SPVKILN_EXECUTABLE.")
  return()
endif()
set(SPVKILN_CACHE "${CMAKE_BINARY_DIR}/spvkiln-cache" CACHE PATH "Where spvkiln keeps its results")

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# A static library that holds the variants of SOURCES, with NAME.h for C and NAME.hpp for C++, or with
# NAME_symbols.h for `REGISTRY symbols`.
# The built folder is the target's property SPVKILN_OUTPUT.
function(spvkiln_add_library target)
  # Each of these becomes the flag of its name.
  set(switches DEBUG AUTO_USE_MEDIUMP REPLACE_U16VECN LEAVE_OUT_MISFITS)
  set(values NAME NAMES LANGUAGE STD DEBUG_INFO STORAGE OPTIMIZE TARGET_ENV DATA_FILES REGISTRY)
  cmake_parse_arguments(
    PARSE_ARGV 1 arg "${switches}" "${values}"
    "SOURCES;INCLUDE_DIRECTORIES;DEFINES;FORCE_INCLUDES;ENV;PRELUDES;PROFILE;REQUIRE;REGISTRY_TEMPLATES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "spvkiln_add_library(${target} ${arg_UNPARSED_ARGUMENTS}): expected SOURCES FOLDER_OR_FILE...")
  endif()
  if(NOT DEFINED arg_NAME)
    string(MAKE_C_IDENTIFIER "${target}" arg_NAME)
  endif()
  if(NOT DEFINED arg_DATA_FILES)
    set(arg_DATA_FILES 4)
  endif()
  if(NOT DEFINED arg_REGISTRY)
    set(arg_REGISTRY cpp)
  elseif(NOT arg_REGISTRY MATCHES "^(cpp|symbols)$")
    message(FATAL_ERROR "spvkiln_add_library(${target}): REGISTRY is cpp or symbols, not ${arg_REGISTRY}")
  endif()
  if(NOT DEFINED arg_STORAGE AND arg_REGISTRY STREQUAL "cpp")
    set(arg_STORAGE array)
  endif()

  set(arguments "")
  macro(_spvkiln_paths list)
    foreach(path IN LISTS ${list})
      cmake_path(ABSOLUTE_PATH path NORMALIZE)
      list(APPEND arguments ${ARGN} "${path}")
    endforeach()
  endmacro()
  _spvkiln_paths(arg_SOURCES)
  _spvkiln_paths(arg_INCLUDE_DIRECTORIES -I)
  _spvkiln_paths(arg_FORCE_INCLUDES --force-include)
  _spvkiln_paths(arg_PRELUDES --prelude)
  _spvkiln_paths(arg_REQUIRE --require)
  _spvkiln_paths(arg_REGISTRY_TEMPLATES --registry-template)
  if(arg_PROFILE MATCHES "^vulkan1\\.[0-9](spv1\\.4)?$")
    list(APPEND arguments --profile "${arg_PROFILE}")
  else()
    _spvkiln_paths(arg_PROFILE --profile)
  endif()
  foreach(pair IN LISTS arg_ENV)
    list(APPEND arguments --env "${pair}")
  endforeach()
  foreach(definition IN LISTS arg_DEFINES)
    list(APPEND arguments --define "${definition}")
  endforeach()
  foreach(keyword IN LISTS switches values)
    string(TOLOWER "--${keyword}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    if(arg_${keyword} STREQUAL "TRUE")
      list(APPEND arguments "${flag}")
    elseif(DEFINED arg_${keyword} AND NOT arg_${keyword} STREQUAL "FALSE")
      list(APPEND arguments "${flag}" "${arg_${keyword}}")
    endif()
  endforeach()

  set(out "${CMAKE_CURRENT_BINARY_DIR}/${target}.spvkiln")
  set(stem "${out}/${arg_NAME}")
  if(arg_REGISTRY STREQUAL "symbols")
    set(sources "")
    set(others "${stem}_symbols.h")
    set(data "${stem}_symbols")
  else()
    set(sources "${stem}.c")
    set(others "${stem}.h" "${stem}.hpp")
    set(data "${stem}_data")
  endif()
  math(EXPR last "${arg_DATA_FILES} - 1")
  foreach(number RANGE ${last})
    list(APPEND sources "${data}_${number}.c")
  endforeach()

  # The library compiles each file of a template that CMake takes for a source.
  set(rendered "")
  foreach(template IN LISTS arg_REGISTRY_TEMPLATES)
    cmake_path(GET template STEM LAST_ONLY file)
    list(APPEND rendered "${out}/${file}")
  endforeach()

  # The outputs keep their time when they do not change, so a stamp records that the command ran.
  add_custom_command(
    OUTPUT "${out}.stamp"
    BYPRODUCTS ${sources} ${others} ${rendered} "${out}/manifest.json"
    COMMAND "${SPVKILN_EXECUTABLE}" build ${arguments} ${arg_OPTIONS} -o "${out}"
            --cache "${SPVKILN_CACHE}" --depfile "${out}.d" --depfile-target "${out}.stamp"
    COMMAND "${CMAKE_COMMAND}" -E touch "${out}.stamp"
    DEPENDS "${SPVKILN_EXECUTABLE}"
    DEPFILE "${out}.d"
    COMMENT "Building the shaders of ${target}"
    VERBATIM)
  add_library(${target} STATIC "${out}.stamp" ${sources} ${rendered})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${out}>")
  set_target_properties(${target} PROPERTIES SPVKILN_OUTPUT "${out}" POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  endif()
  if(arg_STORAGE MATCHES "^(embed|compressed)$")
    target_compile_definitions(${target} PRIVATE "${arg_NAME}_DATA_FILE=\"${stem}.c.bin\"")
  endif()
  if(arg_STORAGE STREQUAL "compressed")
    find_package(Threads REQUIRED)
    find_path(SPVKILN_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
    find_library(SPVKILN_ZSTD_LIBRARY zstd REQUIRED)
    target_include_directories(${target} PRIVATE "${SPVKILN_ZSTD_INCLUDE_DIR}")
    target_link_libraries(${target} PRIVATE "${SPVKILN_ZSTD_LIBRARY}" Threads::Threads)
  endif()
endfunction()

cmake_policy(POP)
