find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport Concurrent Charts)
find_package(QCustomPlotQt6 REQUIRED)

set(CMAKE_AUTOMOC ON)
# The window's time goes to Qt's libraries, so its own code gains nothing from -O2.
kneepoint_precompile(ui_headers OPTIONS $<$<CONFIG:Release>:-O1> -DKNEEPOINT_PRECOMPILE_WIDGETS LIBRARIES Qt6::Widgets)

kneepoint_folder(ui/kit USES core/report PUBLIC Qt6::Widgets)
kneepoint_folder(ui/charts USES core/experiments ui/kit
    PRIVATE Qt6::Charts Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6)
kneepoint_folder(ui/state USES ui/charts PUBLIC Qt6::Concurrent)
kneepoint_folder(ui/profile USES ui/state PRIVATE QCustomPlotQt6::QCustomPlotQt6)
kneepoint_folder(ui/journey USES ui/state)
kneepoint_folder(ui/results USES ui/state)
kneepoint_folder(ui/compare USES ui/state)
kneepoint_folder(ui/shell USES core/demo ui/compare ui/journey ui/profile ui/results)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.svg ${PROJECT_SOURCE_DIR}/resources/*.qss
    ${PROJECT_SOURCE_DIR}/resources/*.json)
qt_add_resources(ui_shell resources BASE ${PROJECT_SOURCE_DIR}/resources PREFIX / FILES ${resources})
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(ui_shell manual BASE ${PROJECT_SOURCE_DIR} PREFIX / FILES ${PROJECT_SOURCE_DIR}/README.md
    ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${manual})
