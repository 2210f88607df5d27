find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h)
add_executable(kneepoint ${sources})
set_target_properties(kneepoint PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(kneepoint PRIVATE kneepoint_ui CLI11::CLI11)
target_precompile_headers(kneepoint PRIVATE <QDateTime> <QDir> <QJsonObject> <QHostAddress> <tl/expected.hpp>)
kneepoint_lint(kneepoint)

include(${PROJECT_SOURCE_DIR}/cmake/Package.cmake)
