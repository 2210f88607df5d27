# What every target of the project shares: warnings, sanitizers, precompiled headers and lint.

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Werror)
# GCC 12 warns falsely of nearly every std::optional that is copied while empty.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_compile_definitions(QT_DISABLE_DEPRECATED_BEFORE=0x060400)

if(KNEEPOINT_SANITIZE)
    # GCC cannot instrument fences, and says so.
    add_compile_options(-fsanitize=${KNEEPOINT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                        $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    add_link_options(-fsanitize=${KNEEPOINT_SANITIZE})
endif()

if(KNEEPOINT_LINT)
    find_program(CLANG_TIDY clang-tidy-22 REQUIRED)
    set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
    add_custom_target(tidy)
endif()

# One stamp for each source, with its headers as dependencies, so that only what changed is linted again.
function(kneepoint_lint target)
    if(NOT KNEEPOINT_LINT)
        return()
    endif()
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        string(MAKE_C_IDENTIFIER ${source} name)
        set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}.tidy)
        add_custom_command(OUTPUT ${stamp}
            COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} --extra-arg=-fno-caret-diagnostics
                    --extra-arg=-Wno-unknown-warning-option
                    --extra-arg=-Wp,-dependency-file,${stamp}.d,-MT,${stamp} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
            DEPENDS ${source} ${PROJECT_SOURCE_DIR}/.clang-tidy
            DEPFILE ${stamp}.d
            COMMENT "clang-tidy ${source}" VERBATIM)
        list(APPEND stamps ${stamp})
    endforeach()
    add_custom_target(tidy_${target} DEPENDS ${stamps})
    get_target_property(uses_moc ${target} AUTOMOC)
    if(uses_moc)
        add_dependencies(tidy_${target} ${target}_autogen)
    endif()
    add_dependencies(tidy tidy_${target})
endfunction()
