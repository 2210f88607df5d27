find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport Concurrent Charts)
find_package(QCustomPlotQt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h)
add_library(kneepoint_ui STATIC ${sources})
set_target_properties(kneepoint_ui PROPERTIES AUTOMOC ON)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.svg ${PROJECT_SOURCE_DIR}/resources/*.qss
    ${PROJECT_SOURCE_DIR}/resources/*.json)
qt_add_resources(kneepoint_ui resources BASE ${PROJECT_SOURCE_DIR}/resources PREFIX / FILES ${resources})
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(kneepoint_ui manual BASE ${PROJECT_SOURCE_DIR} PREFIX / FILES ${PROJECT_SOURCE_DIR}/README.md
    ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${manual})
target_link_libraries(kneepoint_ui
    PUBLIC kneepoint_core Qt6::Widgets Qt6::Concurrent
    PRIVATE Qt6::Charts Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6)
target_precompile_headers(kneepoint_ui PRIVATE
    <QApplication> <QBoxLayout> <QDateTime> <QFutureWatcher> <QLabel> <QMouseEvent> <QPainter> <QPushButton>
    <QProcessEnvironment> <tl/expected.hpp>)
kneepoint_lint(kneepoint_ui)
