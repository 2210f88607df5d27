# What `cmake --install`, the Debian package and the portable tar file hold.
include(GNUInstallDirs)

set(desktop ${PROJECT_SOURCE_DIR}/resources/desktop)
set(app_id org.kneepoint.Kneepoint)
add_custom_command(TARGET kneepoint POST_BUILD
    COMMAND ${desktop}/make-man-page $<TARGET_FILE:kneepoint> ${PROJECT_BINARY_DIR}/kneepoint.1.gz VERBATIM)

install(TARGETS kneepoint)
install(FILES ${PROJECT_BINARY_DIR}/kneepoint.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${desktop}/${app_id}.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${desktop}/${app_id}.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo)
install(FILES ${desktop}/${app_id}.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES ${desktop}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME kneepoint)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/kneepoint.svg
    DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps RENAME ${app_id}.svg)

set(documents ${CMAKE_INSTALL_DATADIR}/doc/kneepoint)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE
    DESTINATION ${documents})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/deploy ${PROJECT_SOURCE_DIR}/resources/examples
    DESTINATION ${documents} PATTERN screenshots EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME kneepoint)
set(CPACK_PACKAGE_CONTACT "Kneepoint maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "draw, run and explain HTTP stress tests")
set(CPACK_PACKAGE_DESCRIPTION "Kneepoint sends a drawn load to a server, finds its breaking point, and\nreports it with charts and models, from a window or a command line.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, so the linker does not know of them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libqt6sql6-sqlite, qt6-qpa-plugins, libqt6svg6 (<< 6.5) | qt6-svg-plugins, fonts-inter, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nats-server, bash-completion")
include(CPack)

set(portable ${PROJECT_SOURCE_DIR}/resources/portable)
add_library(kneepoint_portable MODULE EXCLUDE_FROM_ALL ${portable}/portable.cpp)
target_link_libraries(kneepoint_portable PRIVATE Qt6::Core)
kneepoint_tidy(kneepoint_portable ${portable}/portable.cpp)
add_custom_target(tar_file
    COMMAND ${portable}/make-tar-file ${PROJECT_BINARY_DIR} $<TARGET_FILE:kneepoint_portable>
            ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS}
            ${PROJECT_BINARY_DIR}/kneepoint-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}.tar.gz
    VERBATIM)
add_dependencies(tar_file kneepoint)
