find_package(CLI11 REQUIRED)
set(precompiled ui_headers)

kneepoint_folder(app/cli USES core/demo ui/charts PRIVATE CLI11::CLI11)

add_executable(kneepoint main.cpp)
set_target_properties(kneepoint PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(kneepoint PRIVATE app_cli ui_shell native_platform)
kneepoint_tidy(kneepoint ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/Package.cmake)
