# Fails if one of SOURCES includes a header of the project from outside the ALLOWED folders. Else touches STAMP.
list(JOIN ALLOWED "|" allowed)
foreach(source IN LISTS SOURCES)
    file(STRINGS ${source} includes REGEX "^#include \".*/")
    list(FILTER includes EXCLUDE REGEX "\"(${allowed})/")
    if(includes)
        message(FATAL_ERROR "${source} has ${includes}, but its folder does not depend on that one. "
                            "Move the code, or add the folder to USES in CMakeLists.txt.")
    endif()
endforeach()
file(TOUCH ${STAMP})
